import { memoryStore } from "@context-guardian/core";
import { generateText, stepCountIs, streamText, ToolLoopAgent, tool } from "ai";
import { describe, expect, test } from "vitest";
import * as z from "zod";
import { cacheBreaks } from "../../../../../e2e/rig/prefix.ts";
import { call, scripted } from "./fixtures/model.ts";
import { createGuardian } from "./index.ts";

const HANDOFF = "The parser is finished and tested. Next action: write the printer.";
const TASK = { role: "user", content: "Write a formatter." };
const options = { window: 110_000, limit: 100_000 };
const read = (size = 5) => call("read", { size });
const save = (handoff = HANDOFF) => call("save_handoff", { handoff });
const tools = {
  read: tool({ inputSchema: z.object({ size: z.number() }), execute: ({ size }) => "line ".repeat(size) }),
};

function settings(guardian, model, id = "a") {
  const { tools: own, prepareStep } = guardian.conversation(id);
  return {
    model,
    tools: { ...tools, ...own },
    prepareStep,
    stopWhen: stepCountIs(20),
    allowSystemInMessages: true,
  };
}

/** The messages that a call adds to the caller's history, in `ai` 7 and in `ai` 6. */
const addedBy = (result) => result.responseMessages ?? result.response.messages;

test("each reminder stands once, also for a caller who copies the messages that we return", async () => {
  const { model, roles, text } = scripted(
    [76_000, read()],
    [86_000, read()],
    [87_000, save()],
    [9000, read()],
  );
  const given = settings(createGuardian(options), model);
  const prepareStep = async (step) => structuredClone(await given.prepareStep(step));
  await generateText({ ...given, prepareStep, messages: [TASK] });
  expect(roles(2).join(" ")).toBe("user assistant tool assistant tool");
  expect(text(2).match(/\[context-guardian:\w+\](?="}})/g)).toEqual([
    "[context-guardian:headsUp]",
    "[context-guardian:due]",
  ]);
  expect(text(2).match(/line \\n\\n\[context-guardian\]/g)).toHaveLength(2);
  expect(roles(4)).toEqual(["user", "assistant", "tool"]);
});

test("a missing or impossible window is a clear error", () => {
  for (const given of [undefined, {}, { window: 200 }])
    expect(() => createGuardian(given)).toThrow('"window" must be');
  expect(() => createGuardian({ window: 8000, limit: 9000 })).toThrow("must not be above");
});

test.each([
  ["generateText", (given, messages) => generateText({ ...given, messages })],
  ["streamText", (given, messages) => streamText({ ...given, messages }).consumeStream()],
  ["ToolLoopAgent", (given, messages) => new ToolLoopAgent(given).generate({ messages })],
])("%s: a rotation lasts, keeps the system message, and drops calls with their results", async (_, run) => {
  const { model, roles, text } = scripted([86_000, read()], [87_000, save(), read(3)], [9000, read()]);
  await run(settings(createGuardian(options), model), [{ role: "system", content: "Be brief." }, TASK]);
  expect(roles(2)).toEqual(["system", "user"]);
  expect(text(2)).toMatch(/Write a formatter.*write the printer.*results you have not seen.*line line line/);
  expect(roles(3)).toEqual(["system", "user", "assistant", "tool"]);
});

test("a later call with the whole history, in another guardian on the store, stays rotated", async () => {
  const store = memoryStore();
  const { model, roles, text } = scripted(
    ...[[86_000, read()], [87_000, save()], [9000]],
    ...[
      [10_000, read()],
      [86_000, read()],
      [87_000, save(`${HANDOFF} Then the docs.`)],
    ],
  );
  const turn = (messages) =>
    generateText({ ...settings(createGuardian({ ...options, store }), model), messages });
  await turn([TASK, ...addedBy(await turn([TASK])), { role: "user", content: "Use tabs." }]);
  expect(roles(3)).toEqual(["user", "assistant", "user"]);
  expect(roles(-1)).toEqual(["user"]);
  expect(text(-1)).toMatch(/user \(.*Write a formatter.*user \(.*Use tabs.*Then the docs/);
});

describe.each([
  ["generateText", generateText],
  ["streamText", streamText],
])("%s, in a new process with the memory store", (_, run) => {
  /** Each turn has a guardian of its own, and the history goes through JSON. */
  async function turns(model, prompts, own = {}) {
    let history = [];
    for (const content of prompts) {
      const messages = [...history, { role: "user", content }];
      const result = await run({ ...settings(createGuardian({ ...options, ...own }), model), messages });
      const added = (await result.responseMessages) ?? (await result.response).messages;
      history = JSON.parse(JSON.stringify([...messages, ...added]));
    }
    return history;
  }

  test("the reminders stay where they were, and the caller's tool results as they were", async () => {
    const { model, prompts, text } = scripted(
      [76_000, read(1)],
      [86_000, read(1)],
      [87_000],
      [88_000, read(1)],
    );
    const history = await turns(model, [TASK.content, "Use tabs.", "Go on."]);
    expect(text(3)).toMatch(/Nothing is due yet.*A handoff is due.*Use tabs/);
    expect(prompts).toHaveLength(6);
    expect(cacheBreaks(prompts)).toEqual([]);
    const results = history
      .filter(({ role }) => role === "tool")
      .map(({ content }) => content[0].output.value);
    expect(results).toEqual(["line ", "line ", "line "]);
  });

  test("a rotation lasts, with its handoff", async () => {
    const { model, roles, text } = scripted(
      [86_000, read()],
      [87_000, save()],
      [9000, read()],
      [76_000, read()],
      [77_000],
    );
    const history = await turns(model, [TASK.content, "Use tabs."]);
    expect(roles(-1).join(" ")).toBe("user assistant tool assistant tool assistant user");
    expect(text(-1)).toMatch(/Write a formatter.*write the printer.*Nothing is due yet.*Use tabs/);
    expect(text(-1)).not.toContain("A handoff is due");
    expect(JSON.stringify(history)).not.toContain("context-guardian:restore");
  });
});

test("only a rotation breaks the cache, and the view holds one record", async () => {
  const store = memoryStore();
  const climb = (mark) => [[76_000, read()], [86_000, read()], [87_000, save(`${HANDOFF} ${mark}`)], [9000]];
  const { model, prompts } = scripted(...climb("One."), ...climb("Two."));
  const given = settings(createGuardian({ ...options, store }), model);
  const first = addedBy(await generateText({ ...given, messages: [TASK] }));
  await generateText({ ...given, messages: [TASK, ...first, { role: "user", content: "Use tabs." }] });
  expect(cacheBreaks(prompts)).toEqual([3, 7]);
  expect((await store.read("a", "view")).split(TASK.content)).toHaveLength(2);
});

test.each([
  [
    { type: "json", value: { rows: 2 } },
    { type: "text", value: expect.stringMatching(/^{"rows":2}\n\n\[context/) },
  ],
  [
    { type: "error-json", value: 7 },
    { type: "error-text", value: expect.stringMatching(/^7\n\n\[context/) },
  ],
  [
    { type: "execution-denied", reason: "No." },
    { type: "execution-denied", reason: expect.stringMatching(/^No.\n\n\[context/) },
  ],
  [
    { type: "content", value: [] },
    { type: "content", value: [{ type: "text", text: expect.stringMatching(/^\[context/) }] },
  ],
])("a note goes at the end of the last result, which is %j", async (output, expected) => {
  const parts = ["a", "b"].map((toolCallId) => ({ toolCallId, toolName: "read" }));
  const messages = [
    TASK,
    { role: "assistant", content: parts.map((part) => ({ ...part, type: "tool-call", input: {} })) },
    { role: "tool", content: parts.map((part) => ({ ...part, type: "tool-result", output })) },
  ];
  const { prepareStep } = createGuardian(options).conversation("a");
  const sent = await prepareStep({ messages, steps: [{ usage: { inputTokens: 86_000 } }] });
  expect(sent.messages.at(-1).content.map((part) => part.output)).toEqual([output, expected]);
});

test("a history that the caller has rewound is sent as it is", async () => {
  const guardian = createGuardian(options);
  const { model, text } = scripted([86_000, read()], [87_000, save()]);
  await generateText({ ...settings(guardian, model), messages: [TASK] });
  const chat = ["B", "C", "D", "E", "F", "G"].map((content, i) => ({
    role: i % 2 ? "user" : "assistant",
    content,
  }));
  await generateText({ ...settings(guardian, model), messages: [TASK, ...chat] });
  expect(text(-1)).not.toContain("[context-guardian]");
});

test("one huge result rotates with no handoff, and the next request fits", async () => {
  const { model, text } = scripted([5000, read(100_000)]);
  await generateText({ ...settings(createGuardian(options), model), messages: [TASK] });
  expect(text(1)).toMatch(/Write a formatter.*No handoff was saved.*… cut …/);
  expect(text(1).length).toBeLessThan(30_000);
});

test("a new prompt on a history that is too long follows the record, once and with its image", async () => {
  const { model, roles, text } = scripted();
  const image = { type: "image", image: new Uint8Array(500_000), mediaType: "image/png" };
  const latest = { role: "user", content: [{ type: "text", text: "Use tabs." }, image] };
  const messages = [TASK, { role: "assistant", content: "word ".repeat(70_000) }, latest];
  await generateText({ ...settings(createGuardian(options), model), messages });
  expect(roles(0)).toEqual(["user", "user"]);
  expect(text(0).match(/Write a formatter|Use tabs|image\/png/g)).toEqual([
    "Write a formatter",
    "Use tabs",
    "image/png",
  ]);
});

test("with no counts from the provider, it estimates and says so", async () => {
  const { model, text } = scripted([undefined, read(25_000)], [undefined, read(25_000)]);
  await generateText({ ...settings(createGuardian(options), model), messages: [TASK] });
  expect(text(1)).not.toContain("[context-guardian]");
  expect(text(2)).toContain("about 87% (estimated)");
});

test("a rotation waits for the result of a tool that the provider runs", async () => {
  const search = { toolCallId: "late", toolName: "search", providerExecuted: true };
  const { model, roles } = scripted(
    [86_000, read()],
    [87_000, save(), { ...call("search", {}), ...search }],
    [88_000, { type: "tool-result", ...search, result: "found" }, read()],
  );
  const given = settings(createGuardian(options), model);
  given.tools.search = {
    type: "provider",
    id: "p.search",
    args: {},
    inputSchema: z.object({}),
    supportsDeferredResults: true,
  };
  await generateText({ ...given, messages: [TASK] });
  expect(roles(2)).toContain("tool");
  expect(roles(3)).toEqual(["user"]);
});

test("a history that the caller has replaced with one far too long is not sent", async () => {
  const guardian = createGuardian(options);
  const { model, roles } = scripted([5000, read()]);
  await generateText({ ...settings(guardian, model), messages: [TASK] });
  const chat = ["word ".repeat(200_000), "B", "C", "D"].map((content, i) => ({
    role: i % 2 ? "user" : "assistant",
    content,
  }));
  await generateText({ ...settings(guardian, model), messages: [TASK, ...chat] });
  expect(roles(-1)).toEqual(["user", "user"]);
});

test("a secret in the last step's results does not reach the store", async () => {
  const store = memoryStore();
  const { model } = scripted([86_000, read()], [87_000, save(), call("env", {})]);
  const given = settings(createGuardian({ ...options, store }), model);
  given.tools.env = tool({ inputSchema: z.object({}), execute: () => "password=tr0ub4dor99" });
  await generateText({ ...given, messages: [TASK] });
  expect(await store.read("a", "view")).toContain("password=[masked]");
});

test("a file in a tool's result does not count by its bytes", async () => {
  const { model, text } = scripted([5000, read()]);
  const given = settings(createGuardian(options), model);
  const value = [{ type: "file-data", mediaType: "application/pdf", data: "A".repeat(400_000) }];
  given.tools.read = { ...tools.read, toModelOutput: () => ({ type: "content", value }) };
  await generateText({ ...given, messages: [TASK] });
  expect(text(1).includes("[context-guardian]")).toBe(false);
});

test("a prompt that the caller took back is gone, with its output, its handoff and its count", async () => {
  const guardian = createGuardian({ ...options, afterHandoff: "continue" });
  const { model, text } = scripted(
    ...[
      [1000],
      [86_000, call("drop", {})],
      [87_000, save("The users table is dropped. Next action: drop the rest.")],
      [88_000],
    ],
    ...[
      [2000, read()],
      [101_000, read()],
    ],
  );
  const given = settings(guardian, model);
  given.tools.drop = tool({ inputSchema: z.object({}), execute: () => "users dropped" });
  const earlier = [TASK, ...addedBy(await generateText({ ...given, messages: [TASK] }))];
  for (const content of ["Drop the users table.", "Use tabs."])
    await generateText({ ...given, messages: [...earlier, { role: "user", content }] });

  expect(text(4)).not.toContain("[context-guardian]");
  expect(text(-1)).toMatch(/user \(.*Write a formatter.*user \(.*Use tabs/);
  expect(text(-1)).toContain("No handoff was saved");
  expect(text(-1) + (await guardian.recall("a", { query: "table" }))).not.toMatch(/users/);
  expect(await guardian.recall("a", { query: "dropped" })).not.toMatch(/users/);
});
