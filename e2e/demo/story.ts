import { bash, type Move, save, work } from "../rig/agent.ts";

export const TASK = "Add a discount to the cart. Keep prices in cents, and never touch the tax code.";

/** What the first command prints. Neither the summary nor the record has it. */
export const COUPONS_LOG = "Coupon SPRING-15 was rejected: E4021, amounts must be whole cents\n";

const HANDOFF = `# Cart discount

The cart total is done and tested. Percent discounts round down, as agreed; floats were a dead end.

## Next action

Read src/cart.js, apply the discount in checkout, then run the tests.
`;

/** An agent that ignores its first reminders, tries an empty file, and then saves. Later it searches for an error that it saw. */
export const STORY: Move[] = [
  { tokens: 24_000, tools: [bash("cat coupons.log")] },
  work(96_000),
  work(128_000),
  work(143_000),
  { tokens: 146_000, tools: [bash("echo lint"), bash("echo types"), bash("echo tests")] },
  save(149_000, ""),
  save(153_000, HANDOFF),
  work(160_000),
  work(168_000),
  {
    tokens: 21_000,
    tools: [{ name: "Skill", input: { skill: "context-guardian:recall", args: "rejected coupon" } }],
  },
  { tokens: 22_000, text: "Going on with the discount in checkout." },
];
