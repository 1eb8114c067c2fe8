import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { maskCommonSecrets } from "../secrets/mask.ts";
import { memoryStore } from "../store.ts";
import { GAPS } from "./contents.ts";
import { erasureOf, withdrawalOf } from "./forget.ts";
import { Journal } from "./journal.ts";
import { MAX_TOTAL } from "./limits.ts";

const unmasked = (text) => text;
const prompt = (text, id = text) => ({ type: "prompt", id, text });
const reply = (text, id = text) => ({ type: "reply", id, text });
const turn = (id, parent) => ({ type: "turn", id, parent });
const ran = (id, call, result = {}) => [
  { type: "call", id, tokens: 0, call },
  { type: "result", id, tokens: 0, ...result },
];

/** `say` adds to a transcript that the journal can read again, and `add` to the journal alone. */
function journal(store = memoryStore(), key = "a", mask = unmasked) {
  let clock = 0;
  const transcript = [];
  const stamped = (activities) => activities.flat().map((each) => ({ at: ++clock, ...each }));
  const conversation = async ({ cursor }, visit) => {
    transcript.slice(Number(cursor)).forEach(visit);
    return `${transcript.length}`;
  };
  const own = new Journal({ store, key, mask, conversation });
  return {
    own,
    transcript,
    checkpoint: () => own.change(() => {}),
    add: (...activities) => own.append(stamped(activities)),
    say: (...activities) => transcript.push(...stamped(activities)) && own.update(),
    entries: async () => (await own.read()).entries,
    texts: async () => (await own.read()).entries.map(({ text }) => text),
    async withdraw(start) {
      const lines = await own.ownLines();
      const withdrawal = withdrawalOf(lines.find(({ text }) => text?.startsWith(start)).id, lines);
      await own.forget(withdrawal);
      return withdrawal;
    },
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
  const { add, entries } = journal(store, "a", maskCommonSecrets);
  const token = `ghp_${"a1B2".repeat(9)}`;
  await add(
    ran(
      "1",
      { tool: "Bash", command: `deploy ${token}` },
      { error: `${"log ".repeat(2660)}${token} ${"log ".repeat(9000)}`, exitCode: 2 },
    ),
    ran("2", { tool: "Read", reads: ["/a"] }, { output: "File text" }),
    ran("3", { tool: "Bash", command: "context-guardian recall cart" }, { output: "Old words" }),
    ["checkpoint", "resume", "pin", "sessions"].flatMap((name) =>
      ran(name, { tool: "Bash", command: `context-guardian ${name}` }, { output: "Old words" }),
    ),
    ran(
      "4",
      { tool: "Agent", agent: { type: "Explore", description: "Find it" } },
      { background: true, taskId: "t" },
    ),
    { type: "call", id: "5", tokens: 0, call: { tool: "Bash", command: `watch ${token}` } },
    { type: "compaction" },
  );
  await add({ type: "agentEnded", id: "t", report: "In cart.js" });
  expect(await entries()).toMatchObject([
    { kind: "command", command: "deploy [masked]", exitCode: 2, context: 1 },
    { kind: "report", author: "subagent", text: "In cart.js", context: 2 },
  ]);
  expect([...store.values.values()].join()).not.toContain("ghp_");
});

test("past its limit it drops the oldest output, and never a prompt", async () => {
  const store = plainStore();
  const { add, texts, own } = journal(store);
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
  expect((await own.read()).gaps).toEqual([GAPS.limit]);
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

const stored = (store) => [...store.values.values()].join();
const LONG = "More words. ".repeat(900);

describe("withdrawing an entry", () => {
  test("removes its own text, also from a stored record, and changes no entry that quotes it", async () => {
    const store = plainStore();
    const { own, say, texts, withdraw } = journal(store);
    const [short, long] = ["Never push to main", "Never push to main or to release branches"];
    await say(prompt(`Run npm run db:migrate. ${LONG}`));
    await say(
      ran("1", { tool: "Bash", command: "npm run db:migrate" }, { output: "Connected as open-sesame" }),
    );
    await own.pin(short, "user");
    const other = await own.pin(long, "user");
    store.values.set("a view", JSON.stringify({ opening: `${short}\n${long}\n  Connected as open-sesame` }));

    expect((await withdraw(short)).quotedBy).toEqual([other.id]);
    expect((await withdraw("Connected")).quotedBy).toHaveLength(1);
    expect(await texts()).toEqual([`Run npm run db:migrate. ${LONG}`, long]);
    expect(JSON.parse(store.values.get("a view")).opening).toBe(`[forgotten]\n${long}\n  [forgotten]`);
    expect(stored(store)).not.toContain("sesame");
  });

  test("that is killed at any write is finished by a second try", async () => {
    for (let crashAt = 0, hasCrashed = true; hasCrashed; crashAt++) {
      const store = plainStore();
      const { own, say } = journal(store);
      await say(prompt(`The code is open-sesame. ${LONG}`));
      const ids = [(await own.read()).entries[0].id, (await own.pin("Mind open-sesame too", "user")).id];
      const withdraw = async (from) => {
        for (const id of ids)
          await from.forget(withdrawalOf(id, await from.ownLines(), await from.hasWithdrawn(id)));
      };
      let writes = 0;
      const swap = (...args) => (writes++ === crashAt ? Promise.reject(new Error()) : store.swap(...args));
      hasCrashed = await withdraw(journal({ ...store, swap }).own).then(
        () => false,
        () => true,
      );
      await withdraw(own);
      expect(stored(store)).not.toContain("sesame");
    }
  });
});

test("an erased value leaves rewound turns, todos, paths and JSON, and is not stored again", async () => {
  const store = plainStore();
  const { own, say, texts } = journal(store);
  const value = 'open"sesame';
  await say(turn("1", "root"), prompt(`Use ${value} ${LONG}`, "1"), turn("2", "root"), prompt("Go on", "2"));
  await say(
    { type: "todo", id: "1", text: `Rotate ${value}` },
    ran("3", { tool: "Edit", edits: [`/${value}.txt`] }),
    ran("4", { tool: "login", input: JSON.stringify({ word: value }) }, { output: "ok" }),
    { type: "call", id: "5", tokens: 0, call: { tool: "Bash", command: `watch ${value}` } },
  );
  const changed = await own.forget(erasureOf(`${value}\r\n`));
  expect(changed.map(({ kind }) => kind)).toEqual(["prompt", "todo", "edit", "command"]);
  await say(reply(`It was x${value.replace("same", "\x1b[31msame\x1b[0m")}x.`, "6"));
  expect(await texts()).toEqual(["Go on", "/[forgotten].txt", "ok", "It was x[forgotten]x."]);
  expect((await own.read()).head.todos).toMatchObject([{ text: "Rotate [forgotten]" }]);
  expect(stored(store)).not.toContain("sesame");
  expect(() => erasureOf("ab")).toThrow("Nothing was erased");
});

describe.each([
  ["missing", () => undefined],
  ["empty", () => ""],
  ["all NULs", (text) => "\0".repeat(text.length)],
  ["cut short", (text) => text.slice(0, text.length / 2)],
  ["cut after a line", (text) => text.slice(0, text.indexOf("\n") + 1) || "{"],
])("with a file that is %s", (_, spoil) => {
  async function damaged(...names) {
    const store = plainStore();
    const made = journal(store);
    await made.say(prompt("First"), prompt("Secret"), reply(`One ${LONG}`));
    await made.own.pin("A pin", "user");
    await made.withdraw("Secret");
    await made.say(prompt("Second"), reply(`Two ${LONG}`));
    await made.say(prompt("Third"), reply(`Three ${LONG}`));
    await made.say(prompt("Last"));
    const whole = await made.texts();
    for (const name of names)
      store.values.set(`${name} checkpoint`, spoil(store.values.get(`${name} checkpoint`)));
    return { ...made, store, whole };
  }

  test.each([["a"], ["a.journal-0"], ["a.journal-1"], ["a.journal-3"], ["a.journal-1", "a.journal-2"]])(
    "%s, the journal is read again, each line once",
    async (...names) => {
      const { own, store, texts, whole } = await damaged(...names);
      await own.update();
      expect(await texts()).toEqual(whole);
      expect((await own.read()).gaps).toEqual([]);
      expect(
        stored(store)
          .match(/Secret|One More|Three More/g)
          .sort(),
      ).toEqual(["One More", "Three More"]);
      expect(store.values.get("a.journal-0 checkpoint")).toContain("A pin");
    },
  );

  test.each(["a", "a.journal-1"])(
    "%s, and no transcript, the pin stays and the loss is told",
    async (name) => {
      const { own, transcript, texts } = await damaged(name);
      transcript.length = 0;
      await own.update();
      expect(await texts()).toEqual(expect.arrayContaining(["A pin", "Second"]));
      expect((await own.read()).gaps).toEqual([GAPS.damage]);
    },
  );
});

test("a chain of sessions stores each line once, and tells of one that has been removed", async () => {
  const store = plainStore();
  const chain = ["a", "b", "c"].map((key) => journal(store, key));
  for (const [i, { own, say }] of chain.entries()) {
    if (i) await own.continueFrom("abc"[i - 1]);
    await say(prompt(`Step ${i}`), reply(`Reply ${i} ${LONG}`));
  }
  await chain[0].own.continueFrom("c");
  await chain[1].add({ ...prompt("Said after it was taken over"), at: Date.now() + 1000 });
  expect(stored(store).match(/Reply \d/g)).toHaveLength(3);
  expect(await chain[2].entries()).toMatchObject([1, 1, 2, 2, 3, 3].map((context) => ({ context })));
  expect(await chain[0].texts()).toEqual(await chain[2].texts());

  for (const name of store.values.keys()) if (name.startsWith("b")) store.values.delete(name);
  expect((await chain[2].own.read()).gaps).toEqual([GAPS.damage]);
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
    const open = (key, conversation) => new Journal({ store, key: `${key}`, mask: unmasked, conversation });
    const read = (from = seen) => {
      seen = transcript.length;
      return open(session, async (_, visit) => transcript.slice(from).forEach(visit)).update();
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
        const { lines, entries } = await open(session).read();
        const entry = entries.find(({ text }) => text.startsWith(name));
        for (let key = 0; entry && key <= session; key++)
          await open(key).forget(withdrawalOf(entry.id, lines));
        forgotten.add(name);
      }
      if (kind === "fork" || kind === "continue") {
        await read();
        session++;
        // A fork's transcript repeats its parent's, and may be read before the parent is found.
        [transcript, reach, seen] = kind === "fork" ? [transcript, reach, 0] : [[], turns.length, 0];
        if (long) await read();
        await open(session).continueFrom(`${session - 1}`, kind === "fork" ? clock : undefined);
      }
    }

    await read();
    const inForce = turns.map(({ name }) => name).filter((name) => !forgotten.has(name));
    const texts = await journal(store, `${session}`).texts();
    expect(texts.join().match(/order-\d+-end/g) ?? []).toEqual(inForce);
  });
  await fc.assert(property, { seed: 12, numRuns: 200 });
});

describe("a value that was masked once", () => {
  const PASSWORD = "Plum-4417-kite";
  const told = prompt(`The staging password is ${PASSWORD}`, "told");
  const repeated = reply(`Staging login shop / ${PASSWORD}`, "repeated");
  const stored = ({ values }) => [...values.values()].join("\n");

  test("is masked in what came before and after it, in pins and in the saved handoff, and is not stored", async () => {
    const store = plainStore();
    const { own, say, texts } = journal(store, "a", maskCommonSecrets);
    await say(reply(`Found ${PASSWORD} ${"in a file. ".repeat(1000)}`, "before"));
    await own.pin(`Use ${PASSWORD}`, "user");
    await say(told);
    await store.swap("a", "handoff", undefined, `Log in as shop (${PASSWORD}). API_KEY=${"a1B2".repeat(8)}`);
    await say(repeated, ran("c", { tool: "Bash", command: `login shop ${PASSWORD}` }, { output: PASSWORD }));
    expect(await texts()).toContain("Staging login shop / [masked]");
    expect(await store.read("a", "handoff")).toBe("Log in as shop ([masked]). API_KEY=[masked]");
    expect(stored(store)).not.toContain(PASSWORD);
  });

  test("leaves the earlier session of a task that stored it", async () => {
    const store = plainStore();
    const [first, second] = ["a", "b"].map((key) => journal(store, key, maskCommonSecrets));
    await first.say(repeated);
    await second.own.continueFrom("a");
    await second.say(told);
    expect(await first.texts()).toEqual(["Staging login shop / [masked]"]);
    expect(stored(store)).not.toContain(PASSWORD);
  });

  test("is masked in a session that continues the task, in a subagent's journal, and after a pin", async () => {
    const store = plainStore();
    const [first, second, pinned] = ["a", "b", "c"].map((key) => journal(store, key, maskCommonSecrets));
    await first.say(told);
    await second.own.continueFrom("a");
    await second.say(repeated);
    await pinned.own.pin(told.text, "user");
    await pinned.say(repeated);
    const conversation = async (_, visit) => visit({ at: 1, ...repeated });
    await new Journal({
      store,
      key: "d",
      mask: maskCommonSecrets,
      conversation,
      parent: () => first.own,
    }).update();
    expect(stored(store).match(/"text\\":\\"Staging login shop \/ \[masked\]/g)).toHaveLength(3);
    expect(stored(store)).not.toContain(PASSWORD);
  });

  test.each([
    ["postgres", false],
    ["Administrator", false],
    ["shop_dev", false],
    ["123456", false],
    ["hunter2", true],
    ["SunnyMeadow", true],
    ["correct horse battery", true],
  ])("unless it is a common word: %s", async (value, isMasked) => {
    const { say, texts } = journal(memoryStore(), "a", maskCommonSecrets);
    await say(prompt(`DB_PASSWORD="${value}"`), reply(`Try ${value} now`));
    expect(await texts()).toEqual(['DB_PASSWORD="[masked]"', `Try ${isMasked ? "[masked]" : value} now`]);
  });
});
