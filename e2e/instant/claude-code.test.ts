import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { lastRecord, scriptedAgent, timesIn, userAt } from "../record/conversation.ts";
import { bash, play, read, work, write } from "../rig/agent.ts";
import { claude, connectModel } from "../rig/claude.ts";
import { loggedErrors, sandbox } from "../rig/fixture.ts";
import { cacheBreaks } from "../rig/prefix.ts";
import { cli, until } from "../rig/process.ts";
import { optionsFor } from "../rig/set-ups.ts";
import { HAS_TMUX, openClaude } from "../rig/terminal.ts";
import {
  breakJournal,
  expectInstant,
  INSTANT,
  kinds,
  lastStep,
  NO_SUMMARY,
  SKILL,
  saved,
  TASK,
} from "./journey.ts";

const LIMIT = 167_000;
const context = (mark) => [...saved(LIMIT, mark), lastStep(LIMIT + 1000, mark)];
const call = (name, input) => ({ name, input });
const CONTINUE = { args: ["--continue"] };
const SHOW_ALL = ["--output-format", "stream-json", "--verbose"];

async function start(script) {
  const box = sandbox();
  Object.assign(box.env, INSTANT);
  const { requests } = await connectModel(box, Array.isArray(script) ? play(script) : script);
  return { box, requests, main: () => requests.filter(({ kind }) => kind === "main") };
}

const preCompact = (command) => ({ hooks: { PreCompact: [{ hooks: [{ type: "command", command }] }] } });

/** The API's rules: the user speaks first, and each call is answered at the start of the next message. */
function expectValidOrder({ items }) {
  const messages = items.slice(2);
  const idsIn = (message, key) => (message?.content ?? []).flatMap((block) => block[key] ?? []).sort();
  expect(messages[0].role).toBe("user");
  for (const [i, message] of messages.entries())
    expect(idsIn(message, "tool_use_id")).toEqual(idsIn(messages[i - 1], "id"));
}

test("three in one turn keep skills, todos, a running subagent and others' hooks, and last through a resume", async () => {
  const moves = [];
  const parent = (request) => (moves.shift() ?? (() => ({ text: "Finished.", tokens: 21_000 })))(request);
  const { box, requests, main } = await start(async (request) => {
    if (!request.agentId) return parent(request);
    await until("the last context", () => !moves.length);
    return { text: "The audit is clean." };
  });
  const audit = {
    description: "Audit the prices",
    prompt: "Audit.",
    subagent_type: "general-purpose",
    run_in_background: true,
  };
  const opening = [
    call("Skill", { skill: "review" }),
    call("TaskCreate", { subject: "Test the discount", description: "All of it" }),
    call("Agent", audit),
    read(box.write("cart/total.js", "total")),
  ];
  for (const move of [
    { tools: opening },
    ...context("ONE"),
    ...context("TWO"),
    ...context("THREE"),
    { tokens: 20_000, tools: [bash("echo afterwards")] },
  ])
    moves.push(typeof move === "function" ? move : () => move);
  box.write(".claude/skills/deploy/SKILL.md", SKILL);
  box.write(".claude/skills/review/SKILL.md", "---\ndescription: Reviews\n---\nReview the tests first.\n");
  box.write("cart/CLAUDE.md", "Prices are in cents.");
  const log = join(box.root, "hooks.log");
  box.write(join(box.home, ".claude/settings.json"), preCompact(`echo user >> ${log}`));
  const other = join(box.root, "other");
  box.write(join(other, ".claude-plugin/plugin.json"), { name: "other" });
  box.write(join(other, "hooks/hooks.json"), preCompact(`echo plugin >> ${log}`));

  expect((await claude(box, `/deploy ${TASK}`, { args: ["--plugin-dir", other] })).status).toBe(0);
  for (const [index, mark] of [
    [5, "ONE"],
    [9, "TWO"],
    [13, "THREE"],
  ]) {
    const request = main()[index];
    expectInstant(request, mark);
    for (const kept of ["Always deploy blue-green.", "Review the tests first.", "Prices are in cents."])
      expect(timesIn(request.text, kept)).toBe(1);
    for (const kept of [TASK, "Test the discount", "Audit the prices"])
      expect(lastRecord([request])).toContain(kept);
  }
  expect(main().at(-1).text.includes("The audit is clean.")).toBe(true);
  expect(readFileSync(log, "utf8").split("\n").sort().join(" ")).toBe(" plugin plugin plugin user user user");
  expect(cacheBreaks(main().map(({ items }) => items))).toEqual([5, 9, 13]);

  for (const plugin of [null, undefined]) {
    await claude(box, "Add coupons too.", { ...CONTINUE, plugin });
    expectInstant(main().at(-1), "THREE");
  }
  await claude(box, "Try another way.", { args: ["--continue", "--fork-session"] });
  expectInstant(main().at(-1), "THREE");
  expect(kinds(requests)).toEqual(["main", "subagent"]);
  main().forEach(expectValidOrder);

  const { stdout: conversation } = await cli(box, ["checkpoint"]);
  expect(conversation).toContain("Try another way.");
  expect(conversation).not.toContain(NO_SUMMARY);
  expect(
    [TASK, "Checking ONE.", "Checking THREE.", "$ seq -f 'THREE"].map((text) => timesIn(conversation, text)),
  ).toEqual([1, 1, 1, 1]);
  expect(loggedErrors(box)).toBe("");
});

test("a bare /compact is instant, and history tells it from a summary", async () => {
  const { box, requests, main } = await start([
    ...saved(LIMIT, "ONE"),
    { text: "Saved.", tokens: 146_000 },
    ...saved(LIMIT, "TWO"),
    { text: "Saved again.", tokens: 146_000 },
  ]);
  await claude(box, TASK);
  await claude(box, "/compact", CONTINUE);
  await claude(box, "Go on.", CONTINUE);
  expect(kinds(requests)).toEqual(["main"]);
  for (const kept of [NO_SUMMARY, "# Handoff ONE", TASK]) expect(timesIn(main()[4].text, kept)).toBe(1);

  await claude(box, "/compact Keep the prices", CONTINUE);
  expect(requests.at(-1)).toMatchObject({
    kind: "summary",
    latest: expect.stringContaining("Keep the prices"),
  });
  await claude(box, "Go on.", CONTINUE);
  expect(lastRecord(requests)).toContain("# Handoff TWO");
  expect((await cli(box, ["history"])).stdout).toMatch(
    /Compacted instantly by the user, with no summary.*restored\nContext 2.*Compacted by the user.*\n +The summary took \d+ second/s,
  );
  expect(loggedErrors(box)).toBe("");
});

test("a subagent's is instant too", async () => {
  const subagent = play([...context("SUB"), { text: "Audited.", tokens: 20_000 }]);
  const audit = { description: "Audit", prompt: "Audit every price.", subagent_type: "general-purpose" };
  const parent = play([{ tools: [call("Agent", audit)] }]);
  const { box, requests, main } = await start((request) => (request.agentId ? subagent : parent)(request));
  await claude(box, TASK);
  expect(kinds(requests)).toEqual(["main", "subagent"]);
  const last = requests.findLast(({ kind }) => kind === "subagent");
  expectInstant(last, "SUB");
  expect(lastRecord([{ ...last, kind: "main" }])).toContain("Audit every price.");
  expect(main().at(-1).text.includes(NO_SUMMARY)).toBe(false);
  expect(loggedErrors(box)).toBe("");
});

test("the largest record and skills arrive whole", async () => {
  const names = ["one", "two", "three", "four", "five"];
  const talk = (i) => ({ tokens: 20_000, text: `Finding ${i} holds.\n`.repeat(300), tools: [bash("true")] });
  const load = { tools: names.map((skill) => call("Skill", { skill })) };
  const { box, main } = await start([
    load,
    ...Array.from({ length: 10 }, (_, i) => talk(i)),
    ...context("ONE"),
  ]);
  for (const name of names)
    box.write(
      `.claude/skills/${name}/SKILL.md`,
      `${SKILL.replace("deploy", name)}${"A rule.\n".repeat(2400)}End of ${name}.`,
    );
  await claude(box, TASK);
  expectInstant(main().at(-1), "ONE");
  for (const name of names) expect(timesIn(main().at(-1).text, `End of ${name}.`), name).toBe(1);
  expect(lastRecord(main()).length).toBeGreaterThan(40_000);
});

test("a step is kept whole, with its thinking, though one call ended before the next was made", async () => {
  const { box, requests, main } = await start([
    ...saved(LIMIT, "ONE"),
    () => ({
      tokens: LIMIT + 1000,
      reasoning: 100,
      tools: [
        read(box.write("first.txt", "FIRST FILE")),
        read(box.write("second.txt", "SECOND FILE")),
        bash("true"),
      ],
      afterBlock: (index) => (index === 1 ? until("the first read", () => existsSync(marker)) : undefined),
    }),
  ]);
  const marker = join(box.root, "was-read");
  const hooks = [{ type: "command", command: `touch ${marker}` }];
  box.write(join(box.home, ".claude/settings.json"), {
    hooks: { PostToolUse: [{ matcher: "Read", hooks }] },
  });
  await claude(box, TASK);
  expect(kinds(requests)).toEqual(["main"]);
  const responses = main()
    .at(-1)
    .items.filter(({ role }) => role === "assistant");
  expect(responses.map(({ content }) => content.map(({ type }) => type).join())).toEqual([
    "thinking,tool_use,tool_use,tool_use",
  ]);
  for (const text of ["FIRST FILE", "SECOND FILE"]) expect(main().at(-1).text.includes(text)).toBe(true);
  expectValidOrder(main().at(-1));
});

test("plan mode and its plan carry on", async () => {
  const draft = ({ text }) => ({
    tools: [write(/ at (\/.+\.md) using/.exec(text)[1], "First the coupon table.")],
  });
  const { box, requests, main } = await start([draft, ...context("ONE"), ...context("TWO")]);
  await claude(box, TASK, { args: ["--permission-mode", "plan"] });
  expect(kinds(requests)).toEqual(["main"]);
  for (const { text } of [main()[5], main()[9]])
    for (const kept of ["Change nothing until the user has approved a plan.", "First the coupon table."])
      expect(timesIn(text, kept)).toBe(1);
});

describe("the host summarises", () => {
  test("a context with no handoff of its own", async () => {
    const { box, requests } = await start([...context("ONE"), work(20_000), work(LIMIT + 1000)]);
    await claude(box, TASK);
    expect(requests.map(({ kind }) => kind[0]).join("")).toBe("mmmmmmsm");
  });

  test.each([
    ["cannot be read", breakJournal, "EISDIR"],
    [
      "is behind",
      (box) => Object.assign(box.env, { CLAUDE_CODE_SKIP_PROMPT_HISTORY: "1" }),
      "lacks the latest messages",
    ],
  ])("when the journal %s", async (_, damage, why) => {
    const { box, requests } = await start([
      ...saved(LIMIT, "ONE"),
      { text: "Saved.", tokens: 146_000 },
      work(LIMIT + 1000),
    ]);
    await claude(box, TASK);
    damage(box);
    const { stdout } = await claude(box, "Go on.", { args: ["--continue", ...SHOW_ALL] });
    expect(requests.map(({ kind }) => kind[0]).join("")).toBe("mmmmmsm");
    expect(stdout.includes(why)).toBe(true);
  });

  test("under managed settings, and the user is told why", async () => {
    const { box, requests } = await start(context("ONE"));
    const { stdout } = await claude(box, TASK, optionsFor(box, "managed settings", { args: SHOW_ALL }));
    expect(kinds(requests)).toEqual(["main", "summary"]);
    expect(lastRecord(requests)).toContain("# Handoff ONE");
    expect(stdout.includes("needs the mod")).toBe(true);
  });
});

test("a PreCompact hook of the user's can still stop it", async () => {
  const { box, requests, main } = await start([...context("ONE"), { text: "Done.", tokens: LIMIT + 2000 }]);
  box.write(join(box.home, ".claude/settings.json"), preCompact("echo Not now >&2; exit 2"));
  await claude(box, TASK);
  expect(kinds(requests)).toEqual(["main"]);
  expect(cacheBreaks(main().map(({ items }) => items))).toEqual([]);
  expect(JSON.parse((await cli(box, ["status", "--json"])).stdout).state).not.toBe("normal");
});

test.runIf(HAS_TMUX)("a rewind to the prompt that set one off, and then across it", async () => {
  const agent = scriptedAgent();
  const { box, requests, main } = await start(agent.script);
  const terminal = await openClaude(box);
  const user = userAt(terminal, agent);
  const rewind = async (prompts) => {
    await terminal.submit("/rewind");
    await terminal.waitFor("(current)");
    await user.press(...Array(prompts).fill("Up"), "Enter");
    await terminal.waitFor("Never mind");
    await user.press("1");
    await until("the rewind", () => !terminal.screen().includes("Never mind"));
    await user.press("C-u");
  };
  await user.say(TASK, work(20_000));
  await user.say("Add gift cards.", ...saved(LIMIT, "GIFT"), {
    text: "Gift cards are in.",
    tokens: LIMIT + 1000,
  });
  await user.say("Drop the users table.");
  expect(lastRecord(requests)).toContain("Drop the users table.");

  await rewind(1);
  await user.say("Add coupons instead.");
  for (const kept of [TASK, "# Handoff GIFT"]) expect(lastRecord([main().at(-1)])).toContain(kept);
  expect(main().at(-1).text.includes("users table")).toBe(false);

  // Back past that prompt, our message, and the first copy of the prompt that was taken back.
  await rewind(4);
  await user.say("Add vouchers instead.");
  expect(main().at(-1).text.includes(TASK)).toBe(true);
  expect(main().at(-1).text).not.toMatch(/gift cards|coupons|without a summary/i);
  const { stdout: conversation } = await cli(box, ["checkpoint"]);
  expect(conversation).toContain("Add vouchers instead.");
  expect(conversation).not.toMatch(/gift|users table|coupons|without a summary/i);
  expect(kinds(requests)).toEqual(["main"]);
  expect(loggedErrors(box)).toBe("");
});
