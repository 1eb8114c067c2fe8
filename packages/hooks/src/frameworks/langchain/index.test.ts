import { memoryStore } from "@context-guardian/core";
import { HumanMessage, SystemMessage } from "@langchain/core/messages";
import { MemorySaver } from "@langchain/langgraph";
import { modelRetryMiddleware, piiMiddleware } from "langchain";
import { describe, expect, test, vi } from "vitest";
import { cacheBreaks } from "../../../../../e2e/rig/prefix.ts";
import { agentOn } from "./fixtures/agent.ts";
import { createGuardian } from "./index.ts";

const HANDOFF = "The parser is finished and tested. Next action: write the printer.";
const TASK = "Write a formatter.";
const options = { window: 110_000, limit: 100_000 };
const read = { name: "read", args: {} };
const save = (handoff = HANDOFF) => ({ name: "save_handoff", args: { handoff } });
const climb = (handoff) => [[9000, read], [86_000, read], [87_000, save(handoff)], [9000]];
const config = (thread_id) => ({ recursionLimit: 100, configurable: { thread_id } });

test("a missing window is a clear error", () => {
  expect(() => createGuardian({})).toThrow('"window" must be');
});

test("a rotation keeps the system message, and drops calls with their results", async () => {
  const { agent, types, text } = agentOn(createGuardian(options), [
    [86_000, read],
    [87_000, read, save()],
  ]);
  const state = await agent.invoke({ messages: [new SystemMessage("Be brief."), new HumanMessage(TASK)] });
  expect(types(2)).toEqual(["system", "human"]);
  expect(text(2)).toMatch(/Write a formatter.*write the printer.*results you have not seen.*a line/s);
  expect(Object.keys(state)).toEqual(["messages"]);
});

test.each([
  ["a thread", "t", () => ({ checkpointer: new MemorySaver() }), () => []],
  ["messages passed back", undefined, () => ({}), ({ messages }) => messages],
])("through %s, each prompt is kept once across turns and rotations", async (_, thread, extra, earlier) => {
  const { agent, text } = agentOn(
    createGuardian(options),
    [...climb(), ...climb(`${HANDOFF} Then docs.`)],
    extra(),
  );
  const first = await agent.invoke({ messages: TASK }, config(thread));
  await agent.invoke({ messages: [...earlier(first), new HumanMessage("Use tabs.")] }, config(thread));
  expect(text(-1)).toMatch(/user \(.*Write a formatter.*user \(.*Use tabs.*Then docs/s);
});

test("a step's note is sent in its last result, and only a rotation breaks the cache", async () => {
  const { agent, requests } = agentOn(
    createGuardian(options),
    [[76_000, read, read], [86_000], [87_000, read], [88_000, save()], [9000, read]],
    { checkpointer: new MemorySaver() },
  );
  const { messages } = await agent.invoke({ messages: TASK }, config("t"));
  await agent.invoke({ messages: "Use tabs." }, config("t"));
  const results = (list) => list.filter(({ type }) => type === "tool").map(({ text }) => text);
  expect(results(requests[1])).toEqual(["a line", expect.stringMatching(/^a line\n\n.*Nothing is due yet/)]);
  expect(results(messages)).toEqual(["a line", "a line"]);
  const sent = requests.map((each) =>
    each.map(({ type, content, tool_calls }) => [type, content, tool_calls]),
  );
  expect(cacheBreaks(sent)).toEqual([4]);
});

test("calls with no thread share nothing, and leave nothing stored unless they rotated", async () => {
  const ids = [];
  const guardian = createGuardian({ ...options, onChange: ({ id }) => ids.push(id) });
  const { agent, text } = agentOn(guardian, [[86_000, read], [87_000], ...climb()]);
  await agent.invoke({ messages: "Plan a holiday." });
  await agent.invoke({ messages: TASK }, config());
  expect(text(-1).match(/user \(p\w{7}\):/g)).toHaveLength(1);
  expect(text(-1)).not.toContain("holiday");
  expect((await guardian.status(ids[0])).tokens).toBe(0);
});

test("an agent inside a tool has a conversation of its own, though it inherits the thread", async () => {
  const guardian = createGuardian(options);
  const inner = agentOn(guardian, [[2000, read]]);
  const onRead = async () => (await inner.agent.invoke({ messages: "Look around." })).messages.at(-1).text;
  const outer = agentOn(
    guardian,
    [
      [86_000, read],
      [87_000, read],
      [88_000, save()],
    ],
    {
      onRead,
      checkpointer: new MemorySaver(),
    },
  );
  await outer.agent.invoke({ messages: TASK }, config("t"));
  expect(inner.text(-1)).toBe("Look around.");
  expect(outer.text(2)).toContain("still due");
  expect(outer.text(3).match(/user \(p\w{7}\):/g)).toHaveLength(1);
  expect((await guardian.status("t")).resets).toBe(1);
});

describe.each(["before", "after"])("listed %s other middleware", (order) => {
  const beside = ({ middleware }, other) => (order === "before" ? [middleware, other] : [other, middleware]);

  test("what piiMiddleware redacts reaches neither the model nor the store", async () => {
    const store = memoryStore();
    const swap = vi.spyOn(store, "swap");
    const guardian = createGuardian({ ...options, store });
    const { agent, requests, text } = agentOn(guardian, [[86_000], [87_000, read, save()], [9000, read]], {
      middleware: beside(guardian, piiMiddleware("email", { applyToToolResults: true })),
      onRead: () => "owner: cy@example.com",
      checkpointer: new MemorySaver(),
    });
    await agent.invoke({ messages: "Write to ann@example.com." }, config("t"));
    const state = await agent.invoke({ messages: "Copy in bob@example.com." }, config("t"));

    expect(text(1)).toMatch(/A handoff is due.*Copy in \[REDACTED_EMAIL\]/s);
    for (const i of [2, 3])
      expect(text(i)).toMatch(
        /user \(.*Write to \[REDACTED.*user \(.*Copy in \[REDACTED.*owner: \[REDACTED/s,
      );
    expect(JSON.stringify([requests, state, swap.mock.calls])).not.toContain("@example.com");
    expect(state.messages.map(({ type }) => type)).toEqual(["human", "ai", "tool", "ai"]);
  });

  test("a model call that is retried after a rotation is the same request", async () => {
    const guardian = createGuardian(options);
    const { agent, types, text } = agentOn(
      guardian,
      [[86_000, read], [87_000, save()], [new Error("busy")]],
      {
        middleware: beside(guardian, modelRetryMiddleware({ initialDelayMs: 1 })),
      },
    );
    await agent.invoke({ messages: TASK }, config("t"));
    expect(types(3)).toEqual(["human"]);
    expect(text(3)).toBe(text(2));
    expect((await guardian.status("t")).resets).toBe(1);
  });
});

test("a prompt is taken back when its thread goes on from an earlier checkpoint, also after a rotation", async () => {
  const { agent, text } = agentOn(
    createGuardian(options),
    [...climb(), [9000], ...climb(`${HANDOFF} Then docs.`)],
    {
      checkpointer: new MemorySaver(),
    },
  );
  await agent.invoke({ messages: TASK }, config("t"));
  const earlier = (await agent.graph.getState(config("t"))).config;
  await agent.invoke({ messages: "Drop the users table." }, config("t"));
  await agent.invoke({ messages: "Use tabs." }, { ...earlier, recursionLimit: 100 });
  expect(text(-1)).toMatch(/user \(.*Write a formatter.*user \(.*Use tabs/s);
  expect(text(-1)).not.toContain("users table");
});
