import { describe, expect, test } from "vitest";
import { createActor, sendTo, setup } from "xstate";
import { createGuardian, machine, memoryStore } from "../index.ts";
import { Journal } from "../journal/journal.ts";

const HANDOFF = "The parser is finished and tested. Next action: write the printer.";
const limit = 100_000;

async function due(options = {}) {
  const guardian = createGuardian({ limit, ...options });
  await guardian.prompt("a", "Write a formatter.");
  await guardian.step("a", { used: 86_000 });
  return guardian;
}

describe("a climb", () => {
  test("is reminded until a handoff is saved, and reports each change of state", async () => {
    const changes = [];
    const guardian = createGuardian({
      limit,
      onChange: ({ id, from, state }) => changes.push([id, from, state]),
    });
    const said = async (used) => (await guardian.step("a", { used, pending: 1000 })).message;
    expect(await said(10_000)).toBeUndefined();
    expect(await said(74_000)).toContain("at 75%");
    expect(await said(84_000)).toContain("Please save it with the save_handoff tool.");
    expect(await said(85_000)).toContain("still due");
    expect(await guardian.save("a", HANDOFF)).toMatchObject({ state: "handedOff", resetDue: true });
    expect(await said(86_000)).toBeUndefined();
    expect(await guardian.reset("a")).toContain(HANDOFF);
    expect(await guardian.status("a")).toMatchObject({ state: "normal", resets: 1, resetDue: false });
    const states = ["normal", "headsUp", "windDown", "handedOff", "normal"];
    expect(changes).toEqual(states.slice(1).map((state, i) => ["a", states[i], state]));
  });

  test("gets one reminder for the reports of one step, even at once", async () => {
    const guardian = await due();
    const advice = await Promise.all([1, 2, 3].map(() => guardian.step("a", { used: 87_000, stepId: "s" })));
    expect(advice.filter(({ message }) => message)).toHaveLength(1);
  });

  test("is estimated, not zero, when the provider gives no count", async () => {
    const guardian = createGuardian({ limit });
    await guardian.step("a", { used: undefined, pending: 50_000 });
    const advice = await guardian.step("a", { used: 0, pending: 36_000 });
    expect(advice).toMatchObject({ state: "windDown", tokens: 86_000, estimated: true });
  });

  test.each(["continue", "stop"])("under %s is reset only at the limit", async (afterHandoff) => {
    const guardian = await due({ afterHandoff });
    expect((await guardian.save("a", HANDOFF)).resetDue).toBe(false);
    expect((await guardian.step("a", { used: limit })).resetDue).toBe(true);
  });

  test("that repeats the last context's handoff is not rotated early again", async () => {
    const guardian = await due();
    await guardian.save("a", HANDOFF);
    await guardian.reset("a");
    for (const used of [10_000, 86_000]) await guardian.step("a", { used });
    expect(await guardian.save("a", HANDOFF)).toMatchObject({ state: "handedOff", resetDue: false });
  });
});

describe("a handoff", () => {
  test.each([
    ["", "is empty"],
    [undefined, "is empty"],
    ["# Handoff\nTODO", "is only a placeholder"],
    ["word ".repeat(300_000), "is over 1 MB"],
  ])("with no substance or too much is refused, and says why (%#)", async (text, why) => {
    const advice = await (await due()).save("a", text);
    expect(advice).toMatchObject({ state: "windDown", message: expect.stringContaining(why) });
  });

  test("saved early is kept, and changes no state", async () => {
    const guardian = createGuardian({ limit });
    expect(await guardian.save("a", HANDOFF)).toMatchObject({ state: "normal", resetDue: false });
    expect(await guardian.reset("a")).toContain(HANDOFF);
  });

  test("reaches another guardian on the store, and no other conversation, until it is forgotten", async () => {
    const store = memoryStore();
    await (await due({ store })).save("a", HANDOFF);
    const other = createGuardian({ limit, store });
    expect(await other.reset("b")).not.toMatch(/formatter|printer/);
    expect(await other.reset("a")).toMatch(/formatter.*printer/s);
    await other.forget("a");
    expect(await other.reset("a")).not.toMatch(/formatter|printer/);
  });

  test("and the prompts are masked before they are stored", async () => {
    const store = memoryStore();
    const guardian = createGuardian({ limit, store });
    await guardian.prompt("a", "Log in with password=tr0ub4dor99");
    await guardian.save("a", `${HANDOFF} Use password=tr0ub4dor99`);
    for (const entry of ["checkpoint", "handoff"])
      expect(await store.read("a", entry)).toContain("password=[masked]");
  });

  test("is cut to the room given, keeping its next action and the first prompt", async () => {
    const guardian = await due();
    await guardian.save(
      "a",
      `${"A finding of some length.\n".repeat(2000)}\n## Next action\nWrite the printer.`,
    );
    const record = await guardian.reset("a", { room: 4000 });
    expect(record.length).toBeLessThanOrEqual(4000);
    expect(record).toMatch(/Write a formatter.*Write the printer/s);
  });
});

test.each([
  ["a retry", ["A", "A"], "A"],
  ["a growing history", [["A"], ["A", "B"], ["A", "B", "C"]], "ABC"],
  [
    "a trimmed history",
    [
      ["A", "B"],
      ["B", "C"],
    ],
    "ABC",
  ],
  [
    "an edited history",
    [
      ["A", "B"],
      ["A", "C"],
      ["A", "C", "D"],
    ],
    "ABCD",
  ],
  ["words said again", ["Y", "N", "Y"], "YNY"],
  ["words said twice in one history", [["Y"], ["Y", "Y"]], "YY"],
  ["our own notes and blanks", ["A", "[context-guardian] B\n[context-guardian:due]", " \n"], "A"],
])("prompts are kept once and in order through %s", async (_, calls, expected) => {
  const guardian = createGuardian({ limit });
  for (const text of calls) await guardian.prompt("a", text);
  const kept = [...(await guardian.reset("a")).matchAll(/^user \(\w+\): (.*)$/gm)];
  expect(kept.map(([, text]) => text).join("")).toBe(expected);
});

test("a mistake of the caller's is named", async () => {
  expect(() => createGuardian({})).toThrow('"limit" is required');
  expect(() => createGuardian({ limit: 85 })).toThrow('"limit" must be a whole number from 1000');
  expect(() => createGuardian({ limit, thresholds: { windDown: 0.85 } })).toThrow("thresholds.windDown");
  const guardian = createGuardian({ limit });
  for (const usage of [{ used: -1 }, { used: "9" }, { used: 9, pending: Number.NaN }]) {
    await expect(guardian.step("a", usage)).rejects.toThrow("must be token counts");
  }
  await expect(guardian.prompt("a", { text: "A" })).rejects.toThrow("must be text");
});

test("the machine runs as the child of another actor, takes its input and emits its effects", () => {
  const parent = setup({ actors: { machine } }).createMachine({
    invoke: { id: "guardian", src: "machine", input: { thresholds: { headsUp: 40, windDown: 50 } } },
    on: { "*": { actions: sendTo("guardian", ({ event }) => event) } },
  });
  const actor = createActor(parent).start();
  const { guardian } = actor.getSnapshot().children;
  const reminders = [];
  guardian.on("remind", ({ kind }) => reminders.push(kind));

  for (const used of [10_000, 51_000, 52_000])
    actor.send({ type: "step", at: 1, reading: { used, pending: 0, limit } });
  actor.send({ type: "look", at: 2, handoff: { text: HANDOFF, modifiedAt: 2 } });
  expect(reminders).toEqual(["due", "again", "saved"]);
  expect(guardian.getSnapshot().value).toBe("handedOff");
});

test("on a store of the user's own, a pin and replies come back, a forgotten prompt does not, and forget empties it", async () => {
  const contexts = new Map();
  const store = {
    read: async (id, entry) => contexts.get(id)?.[entry],
    swap: async (id, entry, expected, next) =>
      contexts.get(id)?.[entry] === expected && !!contexts.set(id, { ...contexts.get(id), [entry]: next }),
    remove: async (id) => void contexts.delete(id),
  };
  const guardian = createGuardian({ limit: 100_000, store });
  const history = ["The door code is open-sesame.", `Read this. ${"A long text. ".repeat(700)}`];
  await guardian.prompt("a", history);
  await guardian.pin("a", "Prices are in cents.");
  await guardian.record("a", [{ type: "reply", text: "The total is wrong in cart.js." }]);
  const [, id] = /\((p\w{7})\)/.exec(await guardian.reset("a"));

  expect([await guardian.forgetEntry("a", id), await guardian.forgetEntry("a", id)]).toEqual([true, false]);
  await guardian.prompt("a", [...history, "Go on."]);
  await guardian.prompt("a", [history[0], "Instead, stop."]);
  expect(await guardian.reset("a")).toMatch(/in cents.*user \(.*Read this.*cart\.js.*Go on.*Instead, stop/s);
  expect(JSON.stringify([...contexts])).not.toContain("sesame");
  expect(contexts.size).toBeGreaterThan(1);
  await guardian.forget("a");
  expect(contexts.size).toBe(0);
});

test("the same words are a new prompt once the agent has replied, but not in a list that was given before", async () => {
  const guardian = createGuardian({ limit });
  for (const question of ["Add the table?", "Drop the old one?"]) {
    await guardian.record("a", [{ type: "reply", text: question }]);
    for (const _ of ["sent", "retried"]) await guardian.prompt("a", "yes please");
  }
  await guardian.record("a", [{ type: "reply", text: "Done." }]);
  await guardian.prompt("a", ["yes please", "yes please"]);
  expect((await guardian.recall("a", "")).match(/yes please/g)).toHaveLength(2);
});

test("parallel calls on one id are all kept, and none has to try again", async () => {
  const [store, results] = [memoryStore(), []];
  const swap = async (...args) => results[results.push(await store.swap(...args)) - 1];
  const guardian = createGuardian({ limit, store: { ...store, swap } });
  const texts = Array.from({ length: 1200 }, (_, i) => `Reply ${i}`);
  await Promise.all(texts.map((text) => guardian.record("a", [{ type: "reply", text }])));
  expect((await new Journal({ store, key: "a" }).read()).entries.map(({ text }) => text)).toEqual(texts);
  expect(results).not.toContain(false);
});

test("forgetText erases a value from prompts, pins and the handoff, and keeps it out", async () => {
  const store = memoryStore();
  const guardian = await due({ store });
  await guardian.pin("a", "The door takes sesame.");
  await guardian.save("a", `${HANDOFF} Say sesame.`);
  expect(await guardian.forgetText("a", "sesame")).toHaveLength(2);
  await guardian.prompt("a", "Was it sesame?");
  expect(await guardian.reset("a")).toContain("Was it [forgotten]?");
  expect((await guardian.reset("a")) + (await store.read("a", "handoff"))).not.toContain("sesame");
});

test("a secret is masked in a tool's coloured output, also inside an object", async () => {
  const guardian = createGuardian({ limit });
  const output = { stdout: "\x1b[31mDB_PASSWORD\x1b[m=tr0ub4dor99" };
  await guardian.record("a", [{ type: "tool", tool: "shell", input: "grep DB .env", output }]);
  expect(await guardian.recall("a", "grep")).toContain('{"stdout":"DB_PASSWORD=[masked]"}');
});
