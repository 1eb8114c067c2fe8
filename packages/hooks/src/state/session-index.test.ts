import { randomUUID } from "node:crypto";
import { existsSync, readdirSync, readFileSync, rmSync, utimesSync } from "node:fs";
import { expect, test } from "vitest";
import { DEAD, machine } from "../hosts/claude-code/fixtures/session.ts";
import { join } from "../runtime/path.ts";
import { sessionsOf, sessionsOfRepository } from "./list.ts";
import { nodeSystem } from "./node-system.ts";

const DAY = 86_400_000;

/** Stores a session as a release without the index does. */
function storeOld(place, { days = 0, id = randomUUID(), ...fields } = {}) {
  const { project, state } = place;
  const at = Date.now() - days * DAY;
  const session = { version: 1, id, host: "claude-code", project, cwd: project, transcript: "", limits: {} };
  const file = place.write(join(state, "sessions", id, "session.json"), {
    ...session,
    ended: { at, reason: "other" },
    ...fields,
  });
  utimesSync(file, at / 1000, at / 1000);
  return id;
}

async function leaveHandoff(place, options = {}) {
  const session = place.session({ pid: DEAD, ...options });
  await session.start();
  await session.type("Add a discount.");
  await session.save(await session.step(150_000), 151_000);
  await session.end();
  return session;
}

const idsOf = (sessions) => sessions.map(({ id }) => id);

test("sessions that were stored behind the index's back are found, also if the index is damaged", async () => {
  const place = machine();
  const first = place.session();
  await first.start();
  const old = storeOld(place, { days: 0.1 });
  storeOld(place, { project: "/elsewhere" });
  const listed = async () => idsOf(await sessionsOf(nodeSystem(place.env), place.project));

  expect(await listed()).toEqual([first.id, old]);
  place.write(join(place.state, "session-index.json"), '{"version":1,"sessions":[null]}');
  expect(await listed()).toEqual([first.id, old]);
});

test("a start opens few of many sessions, and still offers a handoff that is older than they are", async () => {
  const place = machine();
  const earlier = await leaveHandoff(place);
  for (let i = 0; i < 300; i++) storeOld(place);
  await place.session().start();

  const session = place.session();
  const { read } = session.system;
  const opened = new Set();
  session.system.read = (path) => read(path).finally(() => path.endsWith("session.json") && opened.add(path));
  expect(await session.start()).toContain(earlier.id.slice(0, 8));
  expect(opened.size).toBeLessThan(30);
});

test("/clear finds a session that an older release resumed in another process", async () => {
  const place = machine();
  const earlier = await leaveHandoff(place);
  await place.session({ pid: DEAD + 1 }).start();
  const file = join(earlier.dir, "../session.json");
  place.write(file, {
    ...JSON.parse(readFileSync(file, "utf8")),
    pid: DEAD + 2,
    limits: {},
    model: "marked",
  });

  const cleared = place.session({ pid: DEAD + 2 });
  await cleared.start("clear");
  expect(readFileSync(join(cleared.dir, "../session.json"), "utf8")).toContain('"model":"marked"');
});

test("one start removes a whole backlog of expired sessions", async () => {
  const place = machine();
  for (let i = 0; i < 120; i++) storeOld(place, { days: i % 2 ? 2 : 40 });
  const young = storeOld(place, { days: 0.5 });
  const session = place.session();
  await session.start();
  expect(readdirSync(join(place.state, "sessions")).sort()).toEqual([young, session.id].sort());
});

test("a session that the index takes for expired is kept if it has been written since", async () => {
  const place = machine();
  const ids = Array.from({ length: 120 }, () => storeOld(place, { days: 40 }));
  await sessionsOf(nodeSystem(place.env), place.project);
  for (const id of ids) place.write(join(place.state, "sessions", id, "main/checkpoint.json"), "");
  await place.session().start();
  expect(ids.filter((id) => !existsSync(join(place.state, "sessions", id)))).toEqual([]);
});

test("a repository's sessions include those of a worktree that has been removed", async () => {
  const place = machine();
  const worktree = join(place.root, "shop-cart");
  place.write(".git/worktrees/cart/commondir", "../..\n");
  place.write(join(worktree, ".git"), "gitdir: ../shop/.git/worktrees/cart\r\n");
  const inWorktree = place.session({ cwd: worktree });
  await inWorktree.step(9000);
  storeOld(place, { project: "/elsewhere" });
  const nested = storeOld(place, { days: 0.1, project: join(place.project, ".claude/worktrees/gone") });
  rmSync(worktree, { recursive: true });

  expect(idsOf(await sessionsOfRepository(nodeSystem(place.env), place))).toEqual([inWorktree.id, nested]);
});

test.each([
  ["by default", {}, {}, [3]],
  ["by the user's config", { retentionDays: 90 }, {}, [3, 40]],
  ["by the user's config", { retentionDays: 2 }, {}, []],
  ["whatever a repository says", {}, { retentionDays: 1 }, [3]],
  ["for good while the config is broken", "{", {}, [3, 40, 100]],
])("sessions are kept %s", async (_, user, project, kept) => {
  const place = machine();
  place.write(join(place.home, ".config/context-guardian/config.json"), user);
  place.write(".context-guardian.json", project);
  const ages = [3, 40, 100];
  for (const days of ages) {
    storeOld(place, { days, id: `${days}` });
    const at = (Date.now() - days * DAY) / 1000;
    utimesSync(place.write(join(place.state, "sessions", `${days}`, "main/saved.md"), "Add it."), at, at);
  }
  await place.session().start();
  const left = ages.filter((days) => existsSync(join(place.state, "sessions", `${days}`)));
  expect(left).toEqual(kept);
});
