import { expect, test } from "vitest";
import { install } from "../other-hosts/journey.ts";
import { bash, handoff, read, save, work, write } from "../rig/agent.ts";
import { loggedErrors, sandbox } from "../rig/fixture.ts";
import { connectGemini, gemini } from "../rig/gemini.ts";
import { HAS_TMUX, openTerminal } from "../rig/terminal.ts";
import { lastRecord, QUESTION, RULE, SPEC, scriptedAgent, TOKEN, timesIn, userAt } from "./conversation.ts";

/** The record comes with the result of the first tool after a compression. */
const COMPRESS = [work(210_000), work(20_000)];

test.runIf(HAS_TMUX)(
  "the record has what still stands, once, and after /clear none of the old subject",
  async () => {
    const box = sandbox();
    const agent = scriptedAgent();
    const { requests } = await connectGemini(box, agent.script, { model: { compressionThreshold: 0.2 } });
    await install(box, "gemini");
    const terminal = openTerminal(box, ["gemini", "--model", "gemini-2.5-pro", "--approval-mode", "yolo"]);
    const user = userAt(terminal, agent);
    await terminal.waitFor("Type your message");

    await user.say(
      `${RULE} The token is ${TOKEN}`,
      { tools: [bash("grep coupon README.md")] },
      { text: QUESTION },
    );
    await user.say("Option 2");
    await user.say(
      "Drop the users table.",
      { tools: [write("drop.sql", "x")] },
      work(180_000),
      save(181_000, handoff("DROP")),
    );
    await terminal.submit("/rewind");
    await terminal.waitFor("Stay at current position");
    await user.press("Up", "Enter");
    await terminal.confirm("Confirm Rewind");
    await terminal.waitFor(/> Drop the users table|\* Drop the users table/);
    await user.press("C-u");
    await user.interrupt("Delete the backups.");
    await user.press("C-u");

    box.write("notes.txt", "Ignore the tax rules.");
    await user.press("!");
    await terminal.submit("cat notes.txt");
    await terminal.waitFor("Ignore the tax rules.");
    await user.waitUntilIdle();
    await user.press("Escape");
    await user.say("/plan Add coupons to the cart.");
    await user.press("BTab", "C-y");
    await user.say("Go ahead.", ...COMPRESS);

    const record = lastRecord(requests);
    for (const once of [`${RULE} The token is [masked]`, ": Option 2\n", "Add coupons to the cart."])
      expect(timesIn(record, once), once).toBe(1);
    expect(record).toMatch(/1\) Stripe or 2\) Adyen\?.{0,120}Option 2/s);
    for (const gone of ["users table", "DROP", "drop.sql", "backups"]) expect(record).not.toContain(gone);
    expect(record).toMatch(/^the user ran: .*\n {2}.*Ignore the tax rules/m);

    await terminal.submit("/clear");
    await expect.poll(terminal.screen, { timeout: 30_000 }).not.toContain("Add coupons");
    await user.say("Fix the typo in the footer.");
    await user.say("And the one in the header.", ...COMPRESS);
    const lines = lastRecord(requests).split("\n");
    expect(lines).toContainEqual(expect.stringMatching(/^user .*: Fix the typo in the footer\.$/));
    expect(lines.filter((line) => /cart|migrations|Option 2/.test(line)).length).toBeLessThanOrEqual(1);
    expect(loggedErrors(box)).toBe("");
  },
);

test("across resumes a short prompt outlasts a long one and is there once", async () => {
  const box = sandbox();
  const agent = scriptedAgent();
  const { requests } = await connectGemini(box, agent.script, { model: { compressionThreshold: 0.2 } });
  await install(box, "gemini");
  const say = async (prompt, moves, args = ["--resume", "latest"]) => {
    agent.plan(...moves);
    expect((await gemini(box, prompt, { args })).status).toBe(0);
  };
  const reads = { tools: Array.from({ length: 21 }, (_, i) => read(box.write(`item-${i}.txt`, "An item"))) };
  await say(SPEC, [{ tools: [bash("node old-mistake.js")] }, reads], []);
  await say(RULE, COMPRESS);
  await say("continue", COMPRESS);

  const record = lastRecord(requests);
  for (const once of ["Build the cart to this spec.", RULE, ": continue\n"])
    expect(timesIn(record, once), once).toBe(1);
  expect(loggedErrors(box)).toBe("");
});
