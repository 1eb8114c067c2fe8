import { chmodSync, existsSync, mkdirSync, readdirSync, rmSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { HANDOFF, machine } from "../hosts/claude-code/fixtures/session.ts";
import { join } from "../runtime/path.ts";
import { inFolder, rootOf } from "../state/folder.ts";

const TASK = "Add a discount, and never touch the tax code.";
const matching = ({ shown }, pattern) => shown.filter((line) => pattern.test(line));

test("each config mistake is told once in each session, and never where the answer would do harm", async () => {
  const place = machine({ CONTEXT_GUARDIAN_AFTER_HANDOFF: "explode" });
  const session = place.session();
  expect(await session.hook("SubagentStop", { agent_id: "a" })).toBeUndefined();
  await Promise.all([session.step(20_000), session.step(21_000)]);
  place.write(".context-guardian.json", "{");
  await session.type(TASK);
  await session.compact();
  expect(matching(session, /config has a mistake/)).toEqual([
    expect.stringContaining("CONTEXT_GUARDIAN_AFTER_HANDOFF"),
    expect.stringContaining("is not valid JSON"),
  ]);

  const next = place.session();
  expect(await next.start()).toBe("");
  expect(next.shown).toHaveLength(2);
});

test("a hook that fails says so once, with the cause", async () => {
  const place = machine();
  const session = place.session();
  await session.start();
  place.write(join(session.dir, "snapshot.json"), '{"version":9}');
  for (const used of [20_000, 150_000]) expect(await session.step(used)).toBe("");
  expect(session.shown).toEqual([expect.stringMatching(/may not be guarded: .*format 9.*doctor/)]);
});

describe("a state folder that cannot be written", () => {
  function failWritesUnder(folder, { system }, code) {
    const { create } = system;
    system.create = (path, text) =>
      path.startsWith(folder) ? Promise.reject(Object.assign(new Error(code), { code })) : create(path, text);
    return () => Object.assign(system, { create });
  }

  test.each(["ENOSPC", "EROFS"])("from mid-session (%s) costs nothing, and is moved back", async (code) => {
    const place = machine();
    const session = place.session();
    await session.type(TASK);
    await session.step(130_000);
    const mend = failWritesUnder(place.state, session, code);

    const reminder = await session.step(150_000);
    expect(reminder).toContain(`save it to ${rootOf(inFolder(session.system, "spare"))}`);
    mend();
    expect(await session.save(reminder, 151_000)).toContain("Handoff saved");
    expect(await session.compact()).toMatch(new RegExp(`(?=.*${TASK})(?=.*${HANDOFF})`, "s"));
    expect(matching(session, /cannot be written/)).toEqual([expect.stringContaining(place.state)]);

    await session.end();
    await place.session().start();
    expect(existsSync(join(session.dir, "handoff-1.md"))).toBe(true);
    expect(readdirSync(join(rootOf(inFolder(session.system, "spare")), "sessions"))).toEqual([]);
  });

  test("with no temporary folder either asks for nothing, and still restores the prompts", async () => {
    const place = machine();
    place.write(place.state, "a file");
    const session = place.session();
    session.system.env.TMPDIR = place.state;
    await session.type(TASK);
    expect(await session.step(150_000)).toBe("");
    expect(session.shown).toEqual([expect.stringContaining("will not be reminded")]);
    expect(await session.compact()).toContain(TASK);
  });

  test.skipIf(process.platform === "win32")("is not replaced by a folder that others can enter", async () => {
    const place = machine();
    place.write(place.state, "a file");
    const session = place.session();
    const spare = rootOf(inFolder(session.system, "spare"));
    mkdirSync(spare);
    chmodSync(spare, 0o777);
    await session.type(TASK);
    expect(readdirSync(spare)).toEqual([]);
    rmSync(spare, { recursive: true });
    expect(await session.step(150_000)).toContain("A handoff is due");
  });

  test("is nobody's concern while the guardian is switched off", async () => {
    const place = machine({ CONTEXT_GUARDIAN_ENABLED: "0" });
    place.write(place.state, "a file");
    const session = place.session();
    await session.type(TASK);
    expect(session.shown).toEqual([]);
  });
});
