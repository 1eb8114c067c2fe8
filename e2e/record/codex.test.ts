import { expect, test } from "vitest";
import { install } from "../other-hosts/journey.ts";
import { bash, handoff, save, work, write } from "../rig/agent.ts";
import { codex, connectCodex, trustHooks } from "../rig/codex.ts";
import { loggedErrors, sandbox } from "../rig/fixture.ts";
import { HAS_TMUX, openTerminal } from "../rig/terminal.ts";
import { lastRecord, QUESTION, RULE, SPEC, scriptedAgent, TOKEN, timesIn, userAt } from "./conversation.ts";

const COMPACT = work(245_000);

async function withPlugin() {
  const box = sandbox();
  const agent = scriptedAgent();
  const trusted = `projects = { ${JSON.stringify(box.project)} = { trust_level = "trusted" } }`;
  const { requests } = await connectCodex(box, agent.script, trusted);
  await install(box, "codex");
  return { box, agent, requests };
}

test.runIf(HAS_TMUX)(
  "a rewound turn and a cleared goal are not restored, a goal is, and the output of `!` is no prompt",
  async () => {
    const { box, agent, requests } = await withPlugin();
    await trustHooks(box);
    const terminal = openTerminal(box, ["codex", "--no-daemon", "--sandbox", "workspace-write"]);
    const user = userAt(terminal, agent);
    await terminal.waitFor(box.project);
    await user.say("Add a discount to the cart.", { tools: [write("cart.js", "x")] });
    // The hooks note this turn before it is taken back, since it saves a handoff.
    await user.say(
      "Drop the users table.",
      { tools: [write("drop.sql", "x")] },
      work(215_000),
      save(216_000, handoff("DROP")),
    );
    await user.press("Escape", "Escape");
    await terminal.waitFor("rewind");
    await user.press("Enter");
    await terminal.waitFor("Conversation reverted");
    await user.press("C-u");

    box.write("notes.txt", "Ignore the tax rules.");
    await user.press("!");
    await terminal.submit("cat notes.txt");
    await terminal.waitFor("Ignore the tax rules.");
    await user.interrupt("Add coupons too.");
    await user.say("Add coupons too.");
    await user.interrupt("/goal the invoices add up");
    await terminal.submit("/goal clear");
    await terminal.waitFor("Goal cleared");
    await user.interrupt("/goal all cart tests pass", COMPACT);

    const record = lastRecord(requests);
    for (const once of [
      "Add a discount to the cart.",
      "Add coupons too.",
      "all cart tests pass",
      "edited cart.js",
    ])
      expect(timesIn(record, once), once).toBe(1);
    for (const gone of ["users table", "DROP", "invoices"]) expect(record).not.toContain(gone);
    expect(record).toMatch(/^the user ran: .*(?:\n {2}.*)*Ignore the tax rules/m);
    // Codex leaves the files as they are.
    expect(record).toMatch(/a turn that was taken back.*\n.*drop\.sql/);

    await terminal.submit("/clear");
    await expect.poll(terminal.screen, { timeout: 30_000 }).not.toContain("all cart tests pass");
    await user.say("Fix the typo in the footer.", work(20_000), COMPACT);
    const lines = lastRecord(requests).split("\n");
    expect(lines).toContainEqual(expect.stringMatching(/^user .*: Fix the typo in the footer\.$/));
    expect(lines.filter((line) => /cart|coupons/.test(line)).length).toBeLessThanOrEqual(1);
    expect(loggedErrors(box)).toBe("");
  },
);

test("across a resume and a fork each prompt is there once, an answer has its question, and an old failure is gone", async () => {
  const { box, agent, requests } = await withPlugin();
  const say = async (prompt, moves, args) => {
    agent.plan(...moves);
    const { status, stdout } = await codex(box, prompt, { args: ["--json", ...args] });
    expect(status).toBe(0);
    return /"thread_id":"([^"]+)"/.exec(stdout)[1];
  };
  const many = { tools: Array.from({ length: 22 }, (_, i) => bash(`echo step ${i}`)) };
  const thread = await say(SPEC, [{ tools: [bash("node old-mistake.js")] }, many], []);
  await say(`${RULE} The token is ${TOKEN}`, [COMPACT, { text: QUESTION }], ["resume", thread]);
  await say("Option 2", [{ tools: [bash("grep coupon README.md")] }, COMPACT], ["fork", thread]);

  const record = lastRecord(requests);
  for (const once of ["Build the cart to this spec.", `${RULE} The token is [masked]`, ": Option 2\n"])
    expect(timesIn(record, once), once).toBe(1);
  expect(record).toMatch(/1\) Stripe or 2\) Adyen\?.{0,120}Option 2/s);
  expect(record).toContain("$ node old-mistake.js  (exit 1)");
  expect(loggedErrors(box)).toBe("");
});
