import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { openCheckpoint } from "../checkpoint/checkpoint.ts";
import { renderRecord } from "../record/record.ts";
import { readWork } from "../record/work.ts";
import { maskCommonSecrets } from "../secrets/mask.ts";
import { memoryStore } from "../store.ts";
import { copyJournal, readEarlier } from "./copy.ts";
import { forgetIn, forgettingOf, storedEntries } from "./forget.ts";
import { appendActivities, changeJournal, readJournal } from "./journal.ts";
import { MAX_TOTAL } from "./limits.ts";

const unmasked = (text) => text;
const prompt = (text, id = text) => ({ type: "prompt", id, text });
const reply = (text, id = text) => ({ type: "reply", id, text });
const turn = (id, parent) => ({ type: "turn", id, parent });
const ran = (id, call, result = {}) => [
  { type: "call", id, tokens: 0, call },
  { type: "result", id, tokens: 0, ...result },
];

function journal(store = memoryStore(), key = "a", mask = unmasked) {
  let clock = 0;
  const place = { store, key };
  const checkpoint = async () => openCheckpoint(await store.read(key, "checkpoint"));
  return {
    place,
    checkpoint,
    add: (...activities) =>
      appendActivities(
        store,
        key,
        activities.flat().map((each) => ({ at: ++clock, ...each })),
        mask,
      ),
    texts: async () => (await readJournal(store, key)).map(({ text }) => text),
    record: async (room) =>
      renderRecord("", { ...(await readWork(place, await checkpoint())), now: 0 }, room && { size: room })
        .text,
    forget: async (id) =>
      forgetIn(place, forgettingOf((await storedEntries(place)).find((entry) => entry.id === id))),
  };
}

/** A store as a user may have written it, whose values can be looked through. */
function plainStore() {
  const values = new Map();
  return {
    values,
    read: async (key, entry) => values.get(`${key} ${entry}`),
    swap: async (key, entry, expected, next) =>
      values.get(`${key} ${entry}`) === expected && !!values.set(`${key} ${entry}`, next),
    remove: async () => {},
  };
}

describe("a rewind", () => {
  const branch = [
    turn("2", "1"),
    prompt("Drop the table", "2"),
    { type: "todo", id: "1", status: "completed" },
    ran("edit", { tool: "Edit", edits: ["/drop.sql"] }),
    reply("Dropped."),
  ];
  test.each([
    ["a second turn with the same parent", turn("3", "1")],
    ["the first message to go", { type: "rewind", to: "2" }],
    ["the last message to stay", { type: "rewind", after: "Added." }],
    ["a number of turns", { type: "rewind", turns: 1 }],
  ])("by %s takes back the prompt, edits and todos, across reads", async (_, rewind) => {
    const { add, texts, checkpoint } = journal();
    await add(
      turn("1", "root"),
      prompt("Add a cart", "1"),
      { type: "todo", id: "1", text: "Cart" },
      reply("Added."),
    );
    await add(...branch);
    await add(rewind, prompt("Keep the table", "3"));
    expect(await texts()).toEqual(["Add a cart", "Added.", "Keep the table"]);
    expect(await checkpoint()).toMatchObject({ edited: [], todos: [{ text: "Cart", status: "pending" }] });
  });

  test("can go back to a branch that was left", async () => {
    const { add, texts } = journal();
    await add(prompt("One"), reply("First"), { type: "rewind", to: "One" }, prompt("Two"));
    await add({ type: "rewind", after: "First" }, prompt("Three"));
    expect(await texts()).toEqual(["One", "First", "Three"]);
  });
});

test("only the goal that is still set stands", async () => {
  const { add, texts } = journal();
  await add({ type: "goal", text: "Old" }, { type: "goal", text: "New" }, { type: "goal", text: "New" });
  expect(await texts()).toEqual(["New"]);
  await add({ type: "goal", text: null });
  expect(await texts()).toEqual(["The only request was a goal, which has since been cleared."]);
});

test("a prompt that is sent again after an interrupt stands once, and a second yes stands too", async () => {
  const { add, texts } = journal();
  await add(prompt("Fix it", "1"), reply("On it"), { type: "interrupt" }, prompt("Fix it", "2"));
  await add(reply("A?"), prompt("yes", "3"), reply("B?"), prompt("yes", "4"));
  expect(await texts()).toEqual(["On it", "Fix it", "A?", "yes", "B?", "yes"]);
});

test("keeps commands and reports, masked, and neither files' text nor its own output", async () => {
  const store = plainStore();
  const { add } = journal(store, "a", maskCommonSecrets);
  const token = `ghp_${"a1B2".repeat(9)}`;
  await add(
    ran(
      "1",
      { tool: "Bash", command: `deploy ${token}` },
      { error: `${"log ".repeat(2660)}${token} ${"log ".repeat(9000)}`, exitCode: 2 },
    ),
    ran("2", { tool: "Read", reads: ["/a"] }, { output: "File text" }),
    ran("3", { tool: "Bash", command: "context-guardian recall cart" }, { output: "Old words" }),
    ran(
      "4",
      { tool: "Agent", agent: { type: "Explore", description: "Find it" } },
      { background: true, taskId: "t" },
    ),
    { type: "call", id: "5", tokens: 0, call: { tool: "Bash", command: `watch ${token}` } },
    { type: "compaction" },
  );
  await add({ type: "agentEnded", id: "t", report: "In cart.js" });
  expect(await readJournal(store, "a")).toMatchObject([
    { kind: "command", command: "deploy [masked]", exitCode: 2, context: 1 },
    { kind: "report", author: "subagent", text: "In cart.js", context: 2 },
  ]);
  expect([...store.values.values()].join()).not.toContain("ghp_");
});

test("past its limit it drops the oldest output, and never a prompt", async () => {
  const store = plainStore();
  const { add, texts } = journal(store);
  const output = "x".repeat(15_000);
  for (let batch = 0; batch < 7; batch++) {
    const commands = Array.from({ length: 100 }, (_, i) =>
      ran(`${batch} ${i}`, { tool: "Bash", command: "make" }, { output: `${batch} ${i} ${output}` }),
    );
    await add(prompt(`Batch ${batch}`), ...commands);
  }
  const kept = await texts();
  expect([...store.values.values()].join().length).toBeLessThan(MAX_TOTAL.commands);
  expect(kept.filter((text) => text.startsWith("Batch"))).toHaveLength(7);
  expect(kept.at(-1)).toMatch(/^6 99 /);
  expect(kept.some((text) => text.startsWith("0 0 "))).toBe(false);
});

test("parallel writers, some of whom crash at a write, lose and repeat nothing", async () => {
  const writers = fc.array(fc.option(fc.nat(4)), { minLength: 2, maxLength: 6 });
  const property = fc.asyncProperty(fc.scheduler(), writers, async (scheduler, crashes) => {
    const store = plainStore();
    const texts = crashes.map((_, i) => `${i} ${"words ".repeat(900)}`);
    const writing = crashes.map(async (crashAt, i) => {
      let writes = 0;
      const swap = (...args) =>
        writes++ === crashAt ? Promise.reject(new Error("crash")) : store.swap(...args);
      const pause = () => scheduler.schedule(Promise.resolve());
      const slow = {
        read: (...args) => pause().then(() => store.read(...args)),
        swap: (...args) => pause().then(() => swap(...args)),
      };
      await journal(slow)
        .add(prompt(texts[i]))
        .catch(() => journal(slow).add(prompt(texts[i])));
    });
    await scheduler.waitFor(Promise.all(writing));
    expect((await journal(store).texts()).sort()).toEqual(texts);
  });
  await fc.assert(property, { seed: 5, numRuns: 150 });
});

test("a forgotten entry leaves every page, quote and stored record, and is not stored again", async () => {
  const store = plainStore();
  const { add, texts, record, forget } = journal(store);
  const secret = prompt(
    `The door code is open-sesame. ${"More words. ".repeat(900)}\nThe safe has the same code.`,
    "1",
  );
  await add(secret);
  await add(reply("You said: The safe has the same code."), prompt("Go on"));
  store.values.set("a view", JSON.stringify({ opening: await record(2500) }));

  await forget((await readJournal(store, "a"))[0].id);
  await add(secret, reply("You said: The safe has the same code."));
  expect(await texts()).toEqual(["You said: [forgotten]", "Go on"]);
  expect([...store.values.values()].join()).not.toMatch(/sesame|safe|More words/);
});

test("through rewinds, forks, resets and forget, the prompts in force stand once and in order", async () => {
  const action = fc.record({
    kind: fc.constantFrom(
      "say",
      "say",
      "say",
      "sibling",
      "rewindTo",
      "compact",
      "fork",
      "continue",
      "forget",
      "read",
      "reread",
    ),
    pick: fc.nat(),
    long: fc.boolean(),
  });
  const property = fc.asyncProperty(fc.array(action, { minLength: 10, maxLength: 40 }), async (actions) => {
    const store = memoryStore();
    // `turns` is the conversation as the user sees it. They can rewind to those from `reach` on.
    let [turns, reach, transcript, seen, session, clock] = [[], 0, [], 0, 0, 0];
    const [said, forgotten] = [[], new Set()];
    const write = (...activities) => transcript.push(...activities.map((each) => ({ ...each, at: ++clock })));
    const read = (from = seen) => {
      seen = transcript.length;
      return appendActivities(store, `${session}`, transcript.slice(from), unmasked);
    };
    const say = (long, parent = `after ${clock}`) => {
      const name = `order-${said.length}-end`;
      said.push(name);
      turns.push({ name, parent });
      write(
        turn(name, parent),
        prompt(long ? `${name} ${"detail".repeat(600)}${said.length}` : name, name),
        reply("Done.", `to ${name}`),
      );
    };

    for (const { kind, pick, long } of actions) {
      const takeBack = () => turns.splice(reach + (pick % (turns.length - reach)))[0];
      if (kind === "say") say(long);
      if (kind === "sibling" && turns.length > reach) say(long, takeBack().parent);
      if (kind === "rewindTo" && turns.length > reach) write({ type: "rewind", to: takeBack().name });
      if (kind === "compact") write({ type: "compaction" });
      if (kind === "read" || kind === "reread") await read(kind === "read" ? seen : 0);
      if (kind === "forget" && turns.length) {
        await read();
        const { name } = turns[pick % turns.length];
        const entry = (await readJournal(store, `${session}`)).find(({ text }) => text.startsWith(name));
        if (entry) await journal(store, `${session}`).forget(entry.id);
        forgotten.add(name);
      }
      if (kind === "fork" || kind === "continue") {
        await read();
        const parent = journal(store, `${session}`);
        const earlier = await readEarlier(parent.place, await parent.checkpoint(), `${session++}`);
        // A fork's transcript repeats its parent's, and may be read before the parent is found.
        [transcript, reach, seen] = kind === "fork" ? [transcript, reach, 0] : [[], turns.length, 0];
        if (long) await read();
        const place = { store, key: `${session}` };
        await changeJournal(place, (own) =>
          copyJournal(place, own, earlier, kind === "fork" ? clock + 1 : undefined),
        );
      }
    }

    await read();
    const inForce = turns.map(({ name }) => name).filter((name) => !forgotten.has(name));
    const { texts, record } = journal(store, `${session}`);
    const namesIn = (text) => text.match(/order-\d+-end/g) ?? [];
    expect(namesIn((await texts()).join())).toEqual(inForce);
    expect(namesIn(await record())).toEqual(inForce);
    expect(namesIn(await record(10_000))).toEqual(inForce);
  });
  await fc.assert(property, { seed: 12, numRuns: 200 });
});
