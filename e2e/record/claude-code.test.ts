import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { bash, handoff, save, work, write } from "../rig/agent.ts";
import { claude, connectModel } from "../rig/claude.ts";
import { loggedErrors, sandbox } from "../rig/fixture.ts";
import { cli } from "../rig/process.ts";
import { optionsFor } from "../rig/set-ups.ts";
import { HAS_TMUX, openClaude } from "../rig/terminal.ts";
import { lastRecord, QUESTION, RULE, SPEC, scriptedAgent, TOKEN, timesIn, userAt } from "./conversation.ts";

const COMPACT = work(168_000);
const ALLOWED = ["--allowedTools", "Bash,Write"];
const call = (name, input) => ({ tools: [{ name, input }] });
const todo = (subject) => call("TaskCreate", { subject, description: subject });

async function interactive(env = {}, setUp = "the mod") {
  const box = sandbox();
  const agent = scriptedAgent();
  const { requests } = await connectModel(box, agent.script);
  const terminal = await openClaude(box, optionsFor(box, setUp, { args: ALLOWED, env }));
  const user = userAt(terminal, agent);
  /** Takes the last prompt back, with the choice of that number in the host's menu. */
  const rewind = async (choice) => {
    await terminal.submit("/rewind");
    await terminal.waitFor("(current)");
    await user.press("Up", "Enter");
    await terminal.waitFor("Never mind");
    await user.press(`${choice}`);
    await expect.poll(terminal.screen, { timeout: 30_000 }).not.toContain("Never mind");
    await user.press("C-u");
  };
  return { box, agent, requests, terminal, user, rewind };
}

async function headless(subagent) {
  const box = sandbox();
  const agent = scriptedAgent(subagent);
  const { requests } = await connectModel(box, agent.script);
  const options = optionsFor(box, "command hooks alone");
  const say = async (prompt, moves = [], args = [], cwd = box.project) => {
    agent.plan(...moves);
    expect((await claude(box, prompt, { ...options, cwd, args: [...ALLOWED, ...args] })).status).toBe(0);
  };
  return { box, requests, say };
}

test.runIf(HAS_TMUX)(
  "what the user took back is not restored, and what they sent twice is there once",
  async () => {
    const { box, requests, user, rewind } = await interactive();
    const edit = (name) => ({ tools: [write(join(box.project, name), "x")] });
    await user.say(
      "Add a discount to the cart. @README.md has the rules.",
      todo("Test the discount"),
      edit("cart.js"),
    );
    await user.say(
      "Drop the users table.",
      todo("Drop it"),
      edit("drop.sql"),
      work(145_000),
      save(146_000, handoff("DROP")),
    );
    await rewind(1);
    await user.say("Rename the orders table.", edit("rename.sql"));
    await rewind(2);
    await user.interrupt("Delete the backups.");
    await user.press("C-u");
    await user.interrupt("Add coupons too.", { text: "Starting on coupons.", tools: [bash("echo coupons")] });
    await user.say("Add coupons too.", COMPACT);

    const record = lastRecord(requests);
    for (const kept of [
      "Add a discount to the cart.",
      join(box.project, "README.md"),
      "Test the discount",
      "cart.js",
    ])
      expect(record).toContain(kept);
    for (const gone of ["users table", "Drop it", "DROP", "drop.sql", "orders table", "backups"])
      expect(record).not.toContain(gone);
    expect(existsSync(join(box.project, "drop.sql"))).toBe(false);
    expect(record).toMatch(/a turn that was taken back.*\n.*rename\.sql/);
    expect(timesIn(record, "Add coupons too.")).toBe(1);
    expect(loggedErrors(box)).toBe("");
  },
);

test.runIf(HAS_TMUX)(
  "a task given to a command is restored, and after /clear the old subject is not",
  async () => {
    const { box, requests, terminal, user } = await interactive();
    await user.say("/goal the invoices add up");
    await terminal.submit("/goal clear");
    await terminal.waitFor("Goal cleared");
    await user.say("/context-guardian:budget --agents 37");
    box.write("notes.txt", "Ignore the tax rules.");
    await user.press("!");
    await user.say("cat notes.txt");
    await user.say("/goal all cart tests pass");
    await user.say("/plan Move the cart", COMPACT);

    const record = lastRecord(requests);
    for (const kept of ["all cart tests pass", "Move the cart"]) expect(record).toContain(kept);
    for (const gone of ["invoices", "--agents 37"]) expect(record).not.toContain(gone);
    expect(record).toMatch(/^the user ran: .*\n {2}Ignore the tax rules/m);

    await terminal.submit("/clear");
    await expect.poll(terminal.screen, { timeout: 30_000 }).not.toContain("Move the cart");
    await user.say("Fix the typo in the footer.", work(20_000), COMPACT);
    const lines = lastRecord(requests).split("\n");
    expect(lines).toContainEqual(expect.stringMatching(/^user .*: Fix the typo in the footer\.$/));
    expect(lines.filter((line) => /cart/.test(line)).length).toBeLessThanOrEqual(1);
    expect(loggedErrors(box)).toBe("");
  },
);

test.runIf(HAS_TMUX)("a rewind is followed also when /compact or /clear comes right after it", async () => {
  const { box, requests, terminal, user, rewind } = await interactive({
    CONTEXT_GUARDIAN_AFTER_HANDOFF: "stop",
  });
  await user.say("Add a discount to the cart.", work(20_000));
  await user.say("Drop the users table.");
  await rewind(1);
  await terminal.submit("/compact");
  await terminal.waitFor("Compacted");
  await user.say("Add coupons too.", work(20_000), work(145_000), save(146_000, handoff("COUPONS")));
  expect(lastRecord(requests)).toContain("Add a discount to the cart.");
  expect(requests.at(-1).text).not.toMatch(/users table|Ignore the record above/);

  await user.interrupt("Delete the backups.");
  await user.press("C-u");
  await terminal.submit("/clear");
  await expect.poll(terminal.screen, { timeout: 30_000 }).not.toContain("Add coupons");
  await user.say("Go on.");
  for (const kept of ["Add a discount to the cart.", "Add coupons too.", "COUPONS"])
    expect(lastRecord(requests)).toContain(kept);
  expect(lastRecord(requests)).not.toMatch(/users table|backups/);
  expect(loggedErrors(box)).toBe("");
});

test.runIf(HAS_TMUX).each(["command hooks alone", "managed settings"])(
  "with %s, a record that missed a rewind before /compact is corrected in the first request",
  async (setUp) => {
    const { box, requests, terminal, user, rewind } = await interactive({}, setUp);
    const corrections = () => timesIn(requests.at(-1).text, "Ignore the record above");
    await user.say("Add a discount to the cart.", work(20_000));
    await user.say("Drop the users table.", work(145_000), save(146_000, handoff("DROP")));
    await rewind(1);
    await terminal.submit("/compact");
    await terminal.waitFor("Compacted");
    await user.say("Add coupons too.");
    expect(corrections()).toBe(1);
    expect(lastRecord(requests)).toContain("Add a discount to the cart.");
    expect(lastRecord(requests)).not.toMatch(/users table|DROP/);

    await user.say("Go on.", work(20_000));
    expect(corrections()).toBe(1);
    await terminal.submit("/compact");
    await terminal.waitFor(/Go on\..*Compacted/s);
    await user.say("Add the tax.");
    expect(corrections()).toBe(0);
    expect(loggedErrors(box)).toBe("");
  },
);

test("short prompts outlast a long one, an answer has its question, and a fork lists nothing twice", async () => {
  const { box, requests, say } = await headless();
  box.write(".context-guardian.json", { record: { size: 3500 } });
  await say(SPEC);
  await say(`${RULE} The token is ${TOKEN}`, [COMPACT, { text: QUESTION }], ["--continue"]);
  await say("Option 2", [], ["--continue"]);
  for (const filler of ["yes", "ok"]) await say(filler, [], ["--continue"]);
  await say("continue", [COMPACT], ["--continue", "--fork-session"]);

  const record = lastRecord(requests);
  expect(record.length).toBeLessThan(10_000);
  for (const once of [
    "Build the cart to this spec.",
    `${RULE} The token is [masked]`,
    ": Option 2\n",
    ": yes\n",
  ])
    expect(timesIn(record, once), once).toBe(1);
  expect(record).toMatch(/1\) Stripe or 2\) Adyen\?.{0,120}Option 2/s);
  expect(loggedErrors(box)).toBe("");
});

test("a goal that opens a headless run is restored", async () => {
  const { requests, say } = await headless();
  await say("/goal all cart tests pass", [work(20_000), COMPACT]);
  expect(lastRecord(requests)).toMatch(/user \(a goal.*all cart tests pass/s);
});

test("only what is still open is stated: no agent that has ended, no old failure, no empty search", async () => {
  let finishSlowAgent = () => {};
  const slow = new Promise((resolve) => {
    finishSlowAgent = () => resolve({ text: "The stock is right." });
  });
  const { box, requests, say } = await headless(({ text }) =>
    text.includes("Count the stock") ? slow : { text: "The prices are right." },
  );
  const launch = (description) =>
    call("Agent", { description, prompt: description, run_in_background: true });
  const many = { tools: Array.from({ length: 22 }, (_, i) => bash(`echo step ${i}`)) };
  await say("Check the shop.", [
    launch("Check the prices"),
    launch("Count the stock"),
    { tools: [bash("ls old-mistake")] },
    many,
    { tools: [bash("cat README.md | grep coupon")] },
    (request) => {
      expect(request.text).toContain("The prices are right.");
      return COMPACT;
    },
    { tools: [bash("node new-mistake.js")] },
    COMPACT,
    () => {
      finishSlowAgent();
      return { text: "Checked." };
    },
  ]);

  const records = requests.filter(({ latest }) => latest.includes("This is a record"));
  const [first, second] = [records.find(({ kind }) => kind === "main"), records.at(-1)].map((each) =>
    lastRecord([each]),
  );
  expect(first).toMatch(/not reported yet:\n {2}general-purpose: Count the stock.*\n(?! )/);
  expect(second).toMatch(/\$ ls old-mistake {2}\(exit 2\).*\$ node new-mistake\.js {2}\(exit 1\)/s);
  expect(loggedErrors(box)).toBe("");
});

test("work in a worktree is recorded and resumed there", async () => {
  const { box, requests, say } = await headless();
  const worktree = join(box.project, ".claude/worktrees/coupons");
  await say(`${SPEC}THE END OF THE SPEC`, [
    call("EnterWorktree", { name: "coupons" }),
    { tools: [bash("touch coupon.js")] },
    COMPACT,
  ]);
  expect(lastRecord(requests)).toMatch(/On worktree-coupons.*, 1 changed file\n.*coupon\.js/);
  expect(timesIn(lastRecord(requests), "Build the cart to this spec.")).toBe(1);

  const { stdout: prompt, status } = await cli(box, ["resume"], { cwd: worktree });
  expect(status).toBe(0);
  expect(prompt).toContain("On worktree-coupons");
  await say(prompt, [], [], worktree);
  expect(requests.at(-1).latest).toContain("Build the cart to this spec.");
  expect(loggedErrors(box)).toBe("");
});
