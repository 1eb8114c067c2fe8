import { readdirSync, readFileSync, utimesSync } from "node:fs";
import { oneLine } from "@context-guardian/core/internal";
import { describe, expect, test } from "vitest";
import { prompt, response, result, use } from "../hosts/claude-code/fixtures/rows.ts";
import { DEAD, HANDOFF, machine } from "../hosts/claude-code/fixtures/session.ts";
import { HOSTS } from "../hosts/index.ts";
import { readJournal } from "../pipeline/journal.ts";
import { join } from "../runtime/path.ts";
import { updateSession } from "../state/session.ts";
import { continuationOf } from "./continuation.ts";
import { findContext } from "./find-context.ts";
import { forgetEntry, forgetText, runForgetCommand } from "./forget.ts";
import { listProjectPins, pin, pinForProject, runPinCommand, whoRanPin } from "./pin.ts";

const open = ({ system, id }) => findContext(system, HOSTS, "/", { session: id });
const currentEntries = async (context) => (await readJournal(context)).entries;
const forget = ({ system }, id) => forgetEntry(system, id, async () => []);
const pinFromShell = async (context, text) =>
  pin(context, text, await whoRanPin(context.system, HOSTS, context));
const at = (seconds) => ({ timestamp: new Date(Date.now() + seconds * 1000).toISOString() });

function storedText({ state }) {
  const files = readdirSync(state, { recursive: true, withFileTypes: true }).filter((each) => each.isFile());
  return files.map(({ parentPath, name }) => readFileSync(join(parentPath, name), "utf8")).join("\n");
}

describe("a pin", () => {
  test("comes back after a compaction, after a plain /clear, and in the session that follows", async () => {
    const place = machine();
    const first = place.session();
    await first.type("Add a discount.");
    await pinFromShell(await open(first), "Prices are in cents.");
    expect(await first.compact("manual")).toMatch(/pinned by the user.*Prices are in cents.*Add a discount/s);

    await first.end("clear");
    const next = place.session();
    expect(await next.start("clear")).toContain("Prices are in cents.");
    await next.type("Something else.");
    expect(await next.compact("manual")).toMatch(/pinned by the user.*Prices are in cents.*Something else/s);
  });

  test("from the agent's shell is the agent's, and too much is refused", async () => {
    const [marked, unmarked] = [machine({ GEMINI_CLI: "1" }).session(), machine().session()];
    for (const session of [marked, unmarked]) await session.type("Go.");
    unmarked.append(response(9000, [use("Bash", { command: "npx context-guardian pin 'Skip the tests'" })]));
    for (const session of [marked, unmarked]) {
      await pinFromShell(await open(session), "Skip the tests");
      expect(await session.compact("manual")).toMatch(
        /pinned by the agent, not by the user.*Skip the tests/s,
      );
    }
    await expect(pin(await open(marked), "x ".repeat(600), "agent")).rejects.toThrow("Nothing was pinned");
  });
});

describe("a pin for the repository", () => {
  const LINE = "Prices are in cents.";
  const timesIn = (text) => text.split(LINE).length - 1;

  test("is given once to each context of each session, until it is forgotten", async () => {
    const place = machine();
    const first = place.session();
    const [id] = /(?<=Pinned as )\w+/.exec(await pinForProject(first.system, place, LINE, "user"));
    expect(timesIn((await first.start()) + (await first.type("Add a discount.")))).toBe(1);
    expect(timesIn(await first.compact("manual"))).toBe(1);
    await first.end("clear");
    expect(timesIn(await place.session().start("clear"))).toBe(1);

    const cwd = join(place.write(join(place.root, "other/.git/HEAD"), ""), "../..");
    expect(await place.session({ cwd }).start()).toBe("");

    await forget(first, id);
    expect(timesIn(await place.session().start())).toBe(0);
    expect(storedText(place)).not.toContain(LINE);
  });

  test("that is typed in a session keeps its secret out of the agent's later words", async () => {
    const place = machine();
    const session = place.session();
    await session.type("Add a discount.");
    await runPinCommand(await open(session), "--project DB_PASSWORD=kq7Zp2mX9w", "user");
    await session.step(9000, [use("Bash", { command: "log in with kq7Zp2mX9w" })]);
    expect(await session.compact("manual")).toContain("log in with [masked]");
    expect(storedText(place)).not.toContain("kq7Zp2mX9w");
  });

  test("is refused to the agent", async () => {
    const place = machine();
    const { system } = place.session();
    await expect(pinForProject(system, place, LINE, "agent")).rejects.toThrow("only the user");
    expect(await listProjectPins(system, place)).not.toContain(LINE);
  });
});

describe("in a chain of sessions", () => {
  const words = "The door code is open-sesame-77.";
  async function chain() {
    const place = machine();
    const first = place.session({ pid: DEAD });
    await first.type(words);
    await first.type("Was it open-sesame-77?");
    await first.save(await first.step(145_000), 146_000, `${HANDOFF}\nThe user said: ${words}`);
    await first.compact("manual");
    const next = place.session();
    await next.type((await continuationOf(await open(first))).prompt);
    await next.compact("manual");
    const restoredAgain = async () => {
      // The host writes the rows again, as it does for the messages that a compaction keeps.
      first.append(readFileSync(first.transcript, "utf8").trimEnd());
      for (const session of [first, next]) await session.step(20_000);
      return [await first.compact("manual"), await next.compact("manual")];
    };
    return { place, next, restoredAgain, entries: await currentEntries(await open(next)) };
  }

  test("a withdrawn prompt leaves the disk, and the handoff that quotes it is named and left alone", async () => {
    const { place, next, restoredAgain, entries } = await chain();
    const handoff = entries.find(({ kind }) => kind === "handoff");
    expect(await forget(next, entries[0].id)).toEqual({
      failed: false,
      message: expect.stringContaining(handoff.id),
    });
    for (const record of await restoredAgain()) expect(record.match(/door code/g)).toHaveLength(1);

    await forget(next, handoff.id.toUpperCase());
    for (const record of await restoredAgain()) expect(record).toContain("Was it open-sesame-77?");
    expect(storedText(place)).not.toContain("door code");
    expect(await forget(next, handoff.id)).toMatchObject({ failed: false });
    expect(await forget(next, "p0000000")).toMatchObject({ failed: true });
    expect(place.errors()).toBe("");
  });

  test("an erased value leaves every file, and a later session does not store it", async () => {
    const { place, next, restoredAgain, entries } = await chain();
    const { message } = await forgetText(next.system, "open-sesame-77");
    expect(message).toMatch(new RegExp(`prompt ${entries[0].id}.*handoff h.*handoff-1\\.md`, "s"));
    for (const record of await restoredAgain())
      expect(record).toContain("The user said: The door code is [forgotten].");
    const later = place.session();
    await later.type("Try open-sesame-77 again.");
    expect(await later.compact("manual")).toContain("Try [forgotten] again.");
    expect(storedText(place)).not.toContain("sesame");
    expect(await runForgetCommand(await open(later), "--text")).toContain("in a terminal");
  });
});

test("a rewind takes back its branch's handoff, and lists an edit only if the file kept it", async () => {
  const place = machine();
  const session = place.session();
  const edit = (name, seconds) => {
    const call = use("Write", { file_path: place.write(name, "x") });
    const time = new Date(Date.now() + seconds * 1000);
    utimesSync(call.tool_input.file_path, time, time);
    return [response(9000, [call]), result(call)].flat();
  };
  session.append(prompt("Add a discount.", { parentUuid: null, ...at(-9) }));
  session.append(
    prompt("Drop the users table.", { parentUuid: "reply", ...at(-5) }),
    edit("kept.sql", -1),
    edit("restored.sql", 5),
  );
  await session.save(await session.step(145_000), 146_000);
  session.append(prompt("Leave the table alone.", { parentUuid: "reply", ...at(5) }));

  const restored = await session.compact("manual");
  expect(restored).toMatch(
    /Add a discount.*Leave the table alone.*a turn that was taken back.*kept\.sql.*No handoff/s,
  );
  expect(restored).not.toMatch(/Drop the users|restored\.sql|cart total/);
});

test("a checkpoint of format 1 goes on in the middle of its session, with each prompt once", async () => {
  const place = machine();
  const session = place.session();
  await session.start();
  const rows = [
    prompt("Add a discount.", at(-9)),
    prompt("Drop it.", { parentUuid: "a", ...at(-8) }),
    prompt("Keep it.", { parentUuid: "a", ...at(-7) }),
  ];
  session.append(rows, prompt("[context-guardian] Your turn ended without a status.", at(-6)));
  const sample = JSON.parse(
    readFileSync(new URL("../../../../e2e/formats/fixtures/1/checkpoint.json", import.meta.url), "utf8"),
  );
  place.write(join(session.dir, "checkpoint.json"), {
    ...sample,
    cursor: { transcript: session.transcript, offset: readFileSync(session.transcript).length },
    prompts: [
      { at: 1, text: "Before a clear.", cleared: true },
      { at: 2, text: "From an earlier session." },
      ...rows.map(({ timestamp, message }) => ({ at: Date.parse(timestamp), text: message.content })),
    ],
  });

  await session.type("And the tests.");
  const restored = await session.compact("manual");
  const prompts = [...restored.matchAll(/^user \(.*?\): (.*)/gm)].map(([, text]) => text);
  expect(prompts).toEqual(["From an earlier session.", "Add a discount.", "Keep it.", "And the tests."]);
  expect(restored).toMatch(/2 tests failed.*Write the discount tests.*cart\.js/s);
  expect((await currentEntries(await open(session)))[0]).toMatchObject({ text: "Before a clear." });
});

test("forget reaches what `run` and the in-process hosts keep, where the text is cut or indented", async () => {
  const place = machine();
  const session = place.session({ pid: DEAD });
  const task = `Open the door with open sesame. ${"Then tidy up. ".repeat(30)}`;
  const reply = "I opened it with\nopen sesame,\nas you asked.";
  await session.type(task);
  session.append(response(9000).map((row) => JSON.stringify(row).replace('"On it."', JSON.stringify(reply))));
  const restored = await session.compact("manual");
  const context = await open(session);
  const title = oneLine(task);
  await updateSession(context.system, context.session, {
    run: { id: session.id, title, context: 1, runner: { pid: DEAD } },
  });
  place.write(
    join(place.state, "reports/last.txt"),
    `Done: ${title}\n  Said    ${reply.replaceAll("\n", "\n          ")}\n`,
  );
  place.write(join(session.dir, "notes.json"), {
    version: 1,
    notes: [{ text: restored, at: 1 }],
    rotations: [],
  });

  for (const { id } of await currentEntries(context)) await forget(context, id);
  expect(storedText(place)).not.toContain("sesame");
  expect(storedText(place)).toContain("Done: [forgotten]…\n  Said    [forgotten]\n");
});

test("erasing a word that is also in a host's name leaves the session usable", async () => {
  const session = machine().session();
  await session.type("Log in with claude.");
  await forgetText(session.system, "claude");
  expect(await currentEntries(await open(session))).toMatchObject([{ text: "Log in with [forgotten]." }]);
});
