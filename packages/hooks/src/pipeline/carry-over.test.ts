import { existsSync, readdirSync, rmSync, utimesSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { continuationOf } from "../commands/continuation.ts";
import { findContext } from "../commands/find-context.ts";
import { pin } from "../commands/pin.ts";
import { DEAD, HANDOFF, machine } from "../hosts/claude-code/fixtures/session.ts";
import { HOSTS } from "../hosts/index.ts";
import { join } from "../runtime/path.ts";
import { sessionFile, updateSession } from "../state/session.ts";

async function saved(place, options) {
  const session = place.session(options);
  await session.type("Add a discount.");
  await session.save(await session.step(145_000), 146_000);
  return session;
}

describe("after /clear", () => {
  async function cleared(place) {
    await (await saved(place)).end("clear");
    const next = place.session();
    return { next, said: await next.start("clear") };
  }

  test("one line offers the handoff; later records hold none of the old task, and say where it is", async () => {
    const { next, said } = await cleared(machine());
    expect(said).toMatch(/^[^\n]+left a handoff[^\n]+$/);
    await next.type("Something else.");
    const restored = await next.compact("manual");
    expect(restored).toMatch(/Something else\..*No handoff was saved.*before a \/clear.*resume --session/s);
    expect(restored).not.toContain("discount");
  });

  test("under stop, it is restored, once, and again after a later compaction", async () => {
    const { next, said } = await cleared(machine({ CONTEXT_GUARDIAN_AFTER_HANDOFF: "stop" }));
    expect(said).toMatch(new RegExp(`Add a discount.*${HANDOFF}`, "s"));
    expect(await next.start("clear")).toBe("");
    await next.step(20_000);
    expect(await next.compact("manual")).toMatch(new RegExp(`Add a discount.*${HANDOFF}`, "s"));
  });

  test("on a host that does not name its process, the session that was just cleared is the one", async () => {
    const place = machine({ CONTEXT_GUARDIAN_AFTER_HANDOFF: "stop" });
    await (await saved(place, { pid: "" })).end("clear");
    expect(await place.session({ pid: "" }).start("clear")).toContain(HANDOFF);
  });

  test("nothing comes from another session in the same folder", async () => {
    const place = machine({ CONTEXT_GUARDIAN_AFTER_HANDOFF: "stop" });
    await place.session().end("clear");
    await saved(place, { pid: process.ppid });
    expect(await place.session().start("clear")).not.toMatch(/discount|left a handoff/);
  });
});

describe("a new session", () => {
  test("is offered an unused handoff, until it has been taken up", async () => {
    const place = machine();
    const earlier = await saved(place, { pid: DEAD });
    const next = place.session({ cwd: join(place.write("src/a.ts", ""), "..") });
    expect(await next.start()).toContain(`resume ${earlier.id.slice(0, 8)}`);

    const { prompt } = await continuationOf(
      await findContext(earlier.system, HOSTS, place.project, { session: earlier.id }),
      place.project,
    );
    await next.type(`${prompt}\nAnd be quick.`);
    expect(await place.session().start()).toBe("");
    const restored = await next.compact("manual");
    expect(restored).toMatch(new RegExp(`Add a discount.*${HANDOFF}.*And be quick`, "s"));
  });

  test("is offered the checkpoint of a session that died near its limit, not of one that died early", async () => {
    const place = machine();
    await place.session({ pid: DEAD }).step(20_000);
    expect(await place.session().start()).toBe("");
    await place.session({ pid: DEAD }).step(150_000);
    expect(await place.session().start()).toContain("left a record");
  });

  test.runIf(process.platform === "linux")(
    "is offered the handoff of a session whose process id has been reused",
    async () => {
      const place = machine();
      const { system, id } = await saved(place);
      await updateSession(system, await sessionFile(system, id).read(), { processStart: "1" });
      expect(await place.session().start()).toContain("left a handoff");
    },
  );

  test("is never offered a live session's, a nested worktree's, another project's, or one already restored", async () => {
    const place = machine();
    await saved(place);
    await saved(place, { pid: DEAD, cwd: join(place.write(".worktrees/fix/.git", "gitdir: x"), "..") });
    await saved(place, { pid: DEAD, cwd: join(place.write("../other/README.md", ""), "..") });
    const restored = await saved(place, { pid: DEAD });
    await restored.compact("manual");
    expect(await place.session().start()).toBe("");
  });
});

const aged = (session, days) => {
  const [dir, time] = [join(session.dir, ".."), new Date(Date.now() - days * 86_400_000)];
  for (const name of readdirSync(dir, { recursive: true })) utimesSync(join(dir, name), time, time);
  return session;
};

test("clean-up removes empty sessions after a day and all after 30, but never one that is open", async () => {
  const place = machine();
  const empty = async (pid = DEAD) => {
    const session = place.session({ pid });
    await session.step(9000);
    return session;
  };
  const crashed = await empty();
  await crashed.type("Add a discount.");
  const sessions = {
    crashed: aged(crashed, 2),
    young: aged(await empty(), 0.9),
    old: aged(await empty(), 1.1),
    live: aged(await empty(process.pid), 31),
    withHandoff: aged(await saved(place, { pid: DEAD }), 29),
    expired: aged(await saved(place, { pid: DEAD }), 31),
    current: aged(await empty(), 40),
  };
  const left = () => Object.keys(sessions).filter((name) => existsSync(sessions[name].dir));

  await place.session().step(9000);
  expect(left()).toHaveLength(7);
  await sessions.current.start("resume");
  expect(left()).toEqual(["crashed", "young", "live", "withHandoff", "current"]);
});

async function resumeInto(next, earlier) {
  const context = await findContext(earlier.system, HOSTS, "/", { session: earlier.id });
  await next.type((await continuationOf(context, context.session.project)).prompt);
}

test("clean-up keeps an old session for as long as a later one continues it", async () => {
  const place = machine();
  const chain = [
    await saved(place, { pid: DEAD }),
    place.session({ pid: DEAD }),
    place.session({ pid: DEAD }),
  ];
  for (const i of [1, 2]) await resumeInto(chain[i], chain[i - 1]);
  await resumeInto(chain[0], chain[1]);
  for (const session of chain.slice(0, 2)) aged(session, 40);
  await place.session().start();
  expect(await chain[2].compact("manual")).toMatch(new RegExp(`Add a discount.*${HANDOFF}`, "s"));

  for (const session of chain) aged(session, 40);
  rmSync(join(place.state, "session-index.json"));
  await place.session().start();
  expect(chain.filter(({ dir }) => existsSync(dir))).toEqual([]);
});

test("two sessions with all the pins they can hold, resumed into a third, leave room for the task", async () => {
  const place = machine();
  const next = place.session();
  for (const name of ["first", "second"]) {
    const earlier = await saved(place, { pid: DEAD });
    const context = await findContext(earlier.system, HOSTS, "/", { session: earlier.id });
    await pin(context, `${"A rule of the user's. ".repeat(175)}End of the ${name}.`, "user");
    await pin(context, `${"A note. ".repeat(110)}End of the ${name} note.`, "agent");
    await resumeInto(next, earlier);
  }
  const restored = await next.compact("manual");
  const told = next.shown.at(-1);
  expect(restored).toMatch(new RegExp(`Add a discount.*${HANDOFF}`, "s"));
  expect(told).toContain("the handoff");
  expect(/pins? cut/.test(told)).toBe(restored.match(/End of the (first|second)/g)?.length !== 4);
});
