import { bash, type Move, save } from "../rig/agent.ts";

export const TASK = "Add a discount to the cart. Keep prices in cents, and never touch the tax code.";

/** A file that the agent reads. Neither the summary nor the record has what a file holds. */
export const COUPONS_LOG =
  "Coupon WINTER-10 was accepted\nCoupon SPRING-15 was rejected: E4021, amounts must be whole cents\n";

const HANDOFF = `# Cart discount

The cart total is done and tested. Percent discounts round down, as agreed; floats were a dead end.

## Next action

Read cart.js, apply the discount in checkout, then run the tests.
`;

/** An agent that ignores its first reminders, tries an empty file, and then saves. Later it searches for an error that it saw. */
export const STORY: Move[] = [
  { tokens: 24_000, tools: [bash("cat coupons.log")] },
  {
    tokens: 96_000,
    text: "The total is off because 19.99 is kept as a float.",
    tools: [bash("test -f cart.js")],
  },
  { tokens: 128_000, tools: [bash("echo 'export const total = 1999' > cart.js")] },
  { tokens: 143_000, tools: [bash("git add cart.js && git commit -qm 'Keep the total in cents'")] },
  { tokens: 146_000, tools: [bash("git status --short"), bash("wc -l cart.js")] },
  save(149_000, ""),
  save(153_000, HANDOFF),
  { tokens: 168_000, text: "Now let me tag this version.", tools: [bash("git tag cart-v1")] },
  {
    tokens: 21_000,
    tools: [{ name: "Skill", input: { skill: "context-guardian:recall", args: "rejected coupon" } }],
  },
  { tokens: 22_000, text: "Going on with the discount in checkout." },
];
