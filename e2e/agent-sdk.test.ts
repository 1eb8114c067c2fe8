import { PassThrough } from "node:stream";
import { memoryStore } from "@context-guardian/core";
import { createGuardian } from "@context-guardian/hooks/agent-sdk";
import { expect, onTestFinished, test } from "vitest";
import { recordIn } from "./record/conversation.ts";
import { connectModel } from "./rig/claude.ts";
import { cacheBreaks } from "./rig/prefix.ts";
import { createSandbox } from "./rig/sandbox.ts";

const TASK = "Rename the cart module. Keep the old export.";
const HANDOFF = "The cart module is renamed in src. Next action: update the imports in the checkout tests.";
const bash = (command = "echo ok") => ({ name: "Bash", input: { command } });
const save = (handoff = HANDOFF) => ({ name: "mcp__context-guardian__save_handoff", input: { handoff } });
const work = (tokens) => ({ tokens, tools: [bash()] });
const saving = (tokens = 151_000) => ({ tokens, tools: [save()] });
const user = (content) => ({ type: "user", message: { role: "user", content }, parent_tool_use_id: null });

/** The real SDK and host, on a model that gives these replies in turn and then says "Done". */
async function setUp(main, subagent = []) {
  const box = createSandbox();
  onTestFinished(box.dispose);
  const replies = { main, subagent };
  const model = await connectModel(box, async ({ kind, latest }) => {
    if (latest.includes("<summary>")) return { text: "<summary>Work is under way.</summary>" };
    const reply = replies[kind].shift() ?? { text: "Done" };
    return typeof reply === "function" ? reply() : reply;
  });
  const options = {
    env: box.env,
    cwd: box.project,
    model: "claude-sonnet-4-6",
    permissionMode: "default",
    allowedTools: ["Bash"],
  };
  const asked = (kind = "main") =>
    model.requests.filter((request) => request.kind === kind && !request.latest.includes("<summary>"));
  return { options, asked };
}

async function resultsOf(query) {
  const results = [];
  for await (const message of query) if (message.type === "result") results.push(message);
  return results;
}

test("a rotation shows the caller one result, keeps its hooks, and tells of tools run beside the save", async () => {
  const step = { tokens: 151_000, tools: [save(), bash("echo $((6 * 7)) rows, see @README.md")] };
  const { options, asked } = await setUp([work(150_000), step, work(20_000)]);
  const steps = [];
  const own = async (input) => steps.push(input) && {};
  const hooks = { PostToolBatch: [{ hooks: [own] }] };
  const results = await resultsOf(createGuardian().query({ prompt: TASK, options: { ...options, hooks } }));

  expect(results.map(({ result }) => result)).toEqual(["Done"]);
  expect(steps).toHaveLength(3);
  // The first context read 300,000 cached tokens, at $0.30 a million; the second far fewer.
  expect(results[0].total_cost_usd).toBeGreaterThan(0.09);
  const { text } = asked()[2];
  for (const part of [TASK, HANDOFF, "42 rows"]) expect(text).toContain(part);
  expect(text).not.toContain("Please save it");
  expect(text).not.toContain("# shop");
});

test("only a reset breaks the cache", async () => {
  const { options, asked } = await setUp([
    work(130_000),
    work(150_000),
    saving(),
    work(20_000),
    work(150_000),
    work(170_000),
    work(20_000),
  ]);
  await resultsOf(createGuardian().query({ prompt: TASK, options }));
  expect(asked()).toHaveLength(8);
  expect(cacheBreaks(asked().map(({ items }) => items))).toEqual([3, 6]);
});

test("with no handoff the host compacts, and the prompt is put back", async () => {
  const { options, asked } = await setUp([work(150_000), work(170_000), work(20_000)]);
  await resultsOf(createGuardian().query({ prompt: TASK, options }));
  expect(asked()[2].text).toMatch(/The context was compacted.*Keep the old export.*No handoff was saved/s);
  expect(asked()[3].latest).not.toContain("[context-guardian]");
});

test("a long record comes whole after each compaction, in parts", async () => {
  const said = ["cart", "tax", "checkout"].map((name) => `The ${name} rounds up. `.repeat(300).trim());
  const talk = said.map((text) => ({ ...work(20_000), text }));
  const { options, asked } = await setUp([...talk, work(170_000), work(20_000), work(170_000)]);
  await resultsOf(createGuardian().query({ prompt: TASK, options }));
  for (const { text } of [asked()[4], asked()[6]])
    for (const each of said) expect(recordIn(text).includes(each)).toBe(true);
});

test.each([
  ['afterHandoff "continue"', { afterHandoff: "continue" }, {}],
  ["a budget, which a rotation would renew", {}, { maxBudgetUsd: 50 }],
  ["a host that takes no /clear", {}, { extraArgs: { "disable-slash-commands": null } }],
])("under %s, the work goes on and the handoff follows the host's compaction", async (_, settings, extra) => {
  const { options, asked } = await setUp([work(150_000), saving(), work(153_000), work(170_000)]);
  const results = await resultsOf(
    createGuardian(settings).query({ prompt: TASK, options: { ...options, ...extra } }),
  );
  expect(results.map(({ result }) => result)).toEqual(["Done"]);
  expect(asked()[2].text).toContain("Handoff saved. Carry on");
  expect(asked()[4].text).toMatch(/The context was compacted.*update the imports/s);
});

test("where the host never compacts, the limit brings a rotation even with no handoff", async () => {
  const { options, asked } = await setUp([work(145_000), work(178_000)]);
  const env = { ...options.env, DISABLE_AUTO_COMPACT: "1" };
  await resultsOf(createGuardian().query({ prompt: TASK, options: { ...options, env } }));
  expect(asked()[1].latest).toContain("at 81% of its limit");
  expect(asked()[2].text).toMatch(/started afresh.*Keep the old export/s);
});

test("a subagent hears no reminder, cannot save for its parent, and does not reset it by compacting", async () => {
  const input = {
    description: "Look",
    prompt: "Look",
    subagent_type: "general-purpose",
    run_in_background: false,
  };
  const { options, asked } = await setUp(
    [work(150_000), { tokens: 151_000, tools: [{ name: "Agent", input }] }],
    [work(5000), { tokens: 6000, tools: [save()] }, work(170_000)],
  );
  const guardian = createGuardian();
  await resultsOf(guardian.query({ prompt: TASK, options, id: "cart" }));
  expect(asked("subagent")).toHaveLength(4);
  for (const { text } of asked("subagent")) expect(text).not.toMatch(/Please save it|Keep the old export/);
  expect(asked("subagent")[2].latest).toContain("This tool is for the main conversation");
  expect(asked()[2].latest).toContain("A handoff is still due");
  expect(await guardian.status("cart")).toMatchObject({ state: "windDown", resets: 0 });
});

test.each([false, true])(
  "streamed prompts last through two rotations (verbatim: %s)",
  async (verbatimPrompts) => {
    const prompts = new PassThrough({ objectMode: true });
    const interject = () => {
      prompts.write(user("Use tabs."));
      return { tokens: 20_000, tools: [bash("sleep 1")] };
    };
    const again = { tokens: 151_000, tools: [save(`${HANDOFF} Then the docs.`)] };
    const { options, asked } = await setUp([
      ...[interject, work(21_000), work(150_000), saving(), { text: "Renamed" }],
      ...[work(20_000), work(150_000), again],
    ]);
    prompts.write(user(TASK));
    const query = createGuardian().query({ prompt: prompts, options: { ...options, verbatimPrompts } });
    const answers = [];
    for await (const message of query) {
      if (message.type !== "result") continue;
      if (answers.push(message.result) > 1) continue;
      expect((await query.getContextUsage({ detail: "summary" })).maxTokens).toBe(200_000);
      prompts.end(user("Now the docs."));
    }
    expect(answers).toEqual(["Renamed", "Done"]);
    expect(asked().at(-1).text).toMatch(/user \(.*old export.*user \(.*Use tabs.*user \(.*Now the docs/s);
  },
);

test.each([
  ["rotates, given the id", "cart", true],
  ["is left to the host if its earlier prompts are unknown", undefined, false],
])("a resumed session %s", async (_, id, rotates) => {
  const { options, asked } = await setUp([{ text: "Started" }, work(150_000), saving()]);
  const guardian = createGuardian();
  const [{ session_id: resume }] = await resultsOf(guardian.query({ prompt: TASK, options, id }));
  await resultsOf(guardian.query({ prompt: "Go on.", options: { ...options, resume }, id }));
  expect(asked()[3].text).toContain(TASK);
  expect(asked()[3].text.includes("started afresh")).toBe(rotates);
});

test("a background task is not cut off by a rotation", async () => {
  const input = { command: "until [ -e done ]; do sleep 0.1; done", run_in_background: true };
  const { options, asked } = await setUp([
    { tokens: 150_000, tools: [{ name: "Bash", input }] },
    saving(),
    { tokens: 152_000, tools: [bash("touch done")] },
  ]);
  await resultsOf(createGuardian().query({ prompt: TASK, options }));
  expect(asked()[2].latest).toContain("Handoff saved. Carry on");
});

test("a store that fails ends the query with its error", async () => {
  const { options, asked } = await setUp([work(20_000)]);
  const store = { ...memoryStore(), swap: () => Promise.reject(new Error("The store is down")) };
  await expect(resultsOf(createGuardian({ store }).query({ prompt: TASK, options }))).rejects.toThrow(
    "is down",
  );
  expect(asked()).toEqual([]);
});

test("a turn that `resumeSessionAt` takes back is not restored", async () => {
  const { options, asked } = await setUp([
    { text: "Renamed." },
    { text: "Dropped." },
    work(150_000),
    saving(),
  ]);
  const guardian = createGuardian();
  const messages = [];
  for await (const message of guardian.query({ prompt: TASK, options, id: "a" })) messages.push(message);
  const { uuid, session_id: resume } = messages.findLast(({ type }) => type === "assistant");
  const next = (prompt, extra) =>
    resultsOf(guardian.query({ prompt, options: { ...options, resume, ...extra }, id: "a" }));
  await next("Drop the users table.");
  await next("Use tabs.", { resumeSessionAt: uuid });

  expect(asked().at(-1).text).toMatch(/user \(.*Keep the old export.*user \(.*Use tabs/s);
  expect(asked().at(-1).text).not.toMatch(/users table|Dropped/);
});
