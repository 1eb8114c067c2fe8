import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, symlinkSync, truncateSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { loadPolicy } from "../../runtime/config.ts";
import { join } from "../../runtime/path.ts";
import { DEAD, HANDOFF, machine } from "./fixtures/session.ts";

async function due(place = machine()) {
  const session = place.session();
  const reminder = await session.step(145_000);
  return {
    place,
    session,
    reminder,
    handoff: join(session.dir, "handoff-1.md"),
    snapshot: join(session.dir, "snapshot.json"),
  };
}

describe("the state", () => {
  test.each(["", "{", '{"version":1,"state":"lost"}'])(
    "corrupt as %j is logged, and loses no handoff",
    async (junk) => {
      const { place, session, reminder, snapshot } = await due();
      await session.save(reminder, 146_000);
      for (const file of [
        snapshot,
        join(session.dir, "checkpoint.json"),
        join(session.dir, "../session.json"),
      ])
        place.write(file, junk);
      expect(await session.step(147_000)).toContain("handoff-2.md");
      expect(place.errors()).toContain("the snapshot is not");
      expect(await session.compact("manual")).toContain(HANDOFF);
    },
  );

  test("from a newer release is left intact", async () => {
    const { place, session, snapshot } = await due();
    place.write(snapshot, '{"version":2,"anything":true}');
    expect(await session.step(146_000)).toBe("");
    expect(session.shown.at(-1)).toMatch(/may not be guarded.*format 2, from a newer context-guardian/);
    expect(readFileSync(snapshot, "utf8")).toBe('{"version":2,"anything":true}');
  });

  test("deleted in mid-session is begun again", async () => {
    const { place, session } = await due();
    rmSync(place.state, { recursive: true });
    expect(await session.save(await session.step(146_000), 147_000)).toContain("Handoff saved");
  });

  test("locked by a dead process, or by one killed before it wrote its name, is freed", async () => {
    const { place, session, snapshot } = await due();
    for (const holder of [`${DEAD}-x`, ""]) {
      place.write(`${snapshot}.lock`, holder);
      expect(await session.step(146_000)).toContain("still due");
      expect(existsSync(`${snapshot}.lock`)).toBe(false);
    }
  });
});

describe.each(["ENOSPC", "EROFS"])("a disk that fails all writes with %s", (code) => {
  function failWrites({ system }) {
    const { create } = system;
    system.create = async () => {
      throw Object.assign(new Error(code), { code });
    };
    return () => Object.assign(system, { create });
  }

  test("leaves the state whole, and the save is found once there is room", async () => {
    const { session, reminder, snapshot } = await due();
    const before = readFileSync(snapshot, "utf8");
    const fix = failWrites(session);
    expect(await session.save(reminder, 146_000)).toBe("");
    expect(readFileSync(snapshot, "utf8")).toBe(before);
    expect(readdirSync(session.dir).filter((name) => /tmp$|lock$/.test(name))).toEqual([]);
    fix();
    expect(await session.step(147_000)).toContain("Handoff saved");
  });

  test("does not keep a saved handoff from being restored", async () => {
    const { session, reminder } = await due();
    await session.type("Add a discount.");
    await session.save(reminder, 146_000);
    failWrites(session);
    expect(await session.start("compact")).toMatch(new RegExp(`Add a discount.*${HANDOFF}`, "s"));
  });
});

describe("a handoff", () => {
  test("that is a folder, a link or 100 MB does not count, and the reminder says why", async () => {
    const { place, session, handoff } = await due();
    mkdirSync(handoff);
    expect(await session.step(146_000)).toContain("is not a regular file");
    rmSync(handoff, { recursive: true });
    symlinkSync(place.write("secret.md", HANDOFF), handoff);
    expect(await session.step(146_000)).toContain("is not a regular file");
    rmSync(handoff);
    truncateSync(place.write(handoff, HANDOFF), 100e6);
    expect(await session.step(146_000)).toContain("is over 1 MB");
    expect(await session.compact("manual")).toContain("No handoff was saved");
  });

  test.each([
    ["stamps whole seconds", (time) => Math.floor(time / 1000) * 1000],
    ["is ten minutes behind", (time) => time - 600_000],
    ["is ten minutes ahead", (time) => time + 600_000],
  ])("counts on a file system that %s", async (_, stamp) => {
    const { session, reminder } = await due();
    const { stat } = session.system;
    session.system.stat = (path) =>
      stat(path).then((file) => file && { ...file, modifiedAt: stamp(file.modifiedAt) });
    expect(await session.save(reminder, 146_000)).toContain("Handoff saved");
    expect(await session.compact("manual")).toContain("saved less than a minute ago");
  });

  test("with a BOM and CRLF is restored like any other", async () => {
    const { session, reminder } = await due();
    await session.save(reminder, 146_000, `\ufeff# Handoff\r\n\r\n${HANDOFF}\r\n`);
    expect(await session.compact("manual")).toContain(`: # Handoff\n\n  ${HANDOFF}\n`);
  });
});

describe("a config file", () => {
  const load = (text) => {
    const place = machine();
    place.write(".context-guardian.json", text);
    return loadPolicy(place.session().system, place.project);
  };

  test("reads the same with a BOM, CRLF and blank lines", async () => {
    expect(await load('\ufeff\r\n{\r\n\r\n"reminders": "ONCE"\r\n}\r\n')).toMatchObject({
      policy: { reminders: "once" },
      mistakes: [],
    });
  });

  test.each([
    ['{"reminders": "once",}', "is not valid JSON"],
    [" ".repeat(70_000), "is over the limit of 64 KB"],
    [`${"[".repeat(30_000)}${"]".repeat(30_000)}`, "is nested deeper than the limit"],
    ["[]", "the content must be an object"],
  ])("that cannot be used is named (%#)", async (text, cause) => {
    expect((await load(text)).mistakes).toEqual([expect.stringMatching(`.context-guardian.json: ${cause}`)]);
  });

  test("with a mistake does not stop the hook, which keeps the other keys", async () => {
    const place = machine({ CONTEXT_GUARDIAN_AFTER_HANDOFF: "explode" });
    place.write(".context-guardian.json", { thresholds: { windDown: 50, emergency: "soon" } });
    expect(await place.session().step(90_000)).toMatch(/A handoff is due.*carry on/s);
  });
});
