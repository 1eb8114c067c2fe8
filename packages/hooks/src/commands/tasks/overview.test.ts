import { rmSync } from "node:fs";
import { expect, test } from "vitest";
import { response, result, use } from "../../hosts/claude-code/fixtures/rows.ts";
import { DEAD, HANDOFF, machine } from "../../hosts/claude-code/fixtures/session.ts";
import { HOSTS } from "../../hosts/index.ts";
import { join } from "../../runtime/path.ts";
import { saveCost } from "../../state/cost.ts";
import { sessionsOfRepository } from "../../state/list.ts";
import { nodeSystem } from "../../state/node-system.ts";
import { sessionFile } from "../../state/session.ts";
import { continuationOf } from "../continuation.ts";
import { findContext } from "../find-context.ts";
import { listResumable, pickDefault } from "../resume.ts";
import { overviewOf } from "./overview.ts";

async function rowsOf(place, extent = undefined) {
  const system = nodeSystem(place.env);
  const overview = await overviewOf(system, HOSTS, await sessionsOfRepository(system, place), extent);
  expect(overview.failures).toEqual([]);
  return overview.rows;
}

const resumedByDefault = async (place) =>
  pickDefault(await listResumable(nodeSystem(place.env), HOSTS, place.project))?.id;

/** A response without tools, a little later than the rows before it. */
async function say(session, text) {
  await session.system.sleep(2);
  session.append({
    type: "assistant",
    timestamp: new Date().toISOString(),
    message: {
      id: `${Math.random()}`,
      model: "claude-sonnet-4-6",
      content: [{ type: "text", text }],
      usage: { input_tokens: 83_500, output_tokens: 0 },
    },
  });
}

async function working(place, options = {}, prompt = "Add a discount.") {
  const session = place.session(options);
  await session.start();
  await session.type(prompt);
  await session.step(20_000);
  return session;
}

const todos = (status) => use("TodoWrite", { todos: [{ content: "Add it", status }] });
const QUESTION = use("AskUserQuestion", { questions: [{ question: "Percent or amount?" }] });

test.each([
  ["at work", {}, async () => {}, { state: "running" }],
  [
    "between turns",
    {},
    (s) => say(s, "Is it fast? Yes.\nAll added."),
    { state: "running", fill: { percent: 50 } },
  ],
  [
    "asking",
    {},
    (s) => say(s, "Two ways.\n\n**Which one?**"),
    { state: "blocked", question: "**Which one?**" },
  ],
  ["answered", {}, (s) => say(s, "Which one?").then(() => s.type("A")), { state: "running", question: null }],
  [
    "thinking aloud",
    {},
    (s) => say(s, "Where is it?").then(() => s.step(9000, [use("Read", { file_path: "/a" })])),
    { state: "running" },
  ],
  [
    "in a dialog",
    {},
    (s) => s.append(response(9000, [QUESTION])),
    { state: "blocked", question: "Percent or amount?" },
  ],
  ["past a dialog", {}, (s) => s.append(response(9000, [QUESTION]), result(QUESTION)), { state: "running" }],
  ["killed", { pid: DEAD }, async () => {}, { state: "died" }],
  ["closed", {}, (s) => say(s, "Anything else?").then(() => s.end()), { state: "ended", question: null }],
  [
    "closed as done",
    {},
    (s) => say(s, `${"Long. ".repeat(900)}\nSTATUS: done`).then(() => s.end()),
    { state: "done" },
  ],
  [
    "closed as blocked",
    {},
    (s) => say(s, "STATUS: blocked Which key?").then(() => s.end()),
    { state: "blocked", question: "Which key?" },
  ],
  [
    "closed with its todos done",
    {},
    (s) =>
      s
        .step(9000, [todos("completed")])
        .then(() => say(s, "Added."))
        .then(() => s.end()),
    { state: "done" },
  ],
  [
    "closed with a todo open",
    {},
    (s) =>
      s
        .step(9000, [todos("pending")])
        .then(() => say(s, "Later."))
        .then(() => s.end()),
    { state: "ended" },
  ],
])("a session that is %s", async (_, options, act, expected) => {
  const place = machine();
  await act(await working(place, options));
  expect(await rowsOf(place)).toMatchObject([{ task: "Add a discount.", ...expected }]);
});

test.each([
  [process.pid, undefined, { state: "running" }],
  [DEAD, undefined, { state: "died" }],
  [
    DEAD,
    { outcome: "blocked", reason: "The check failed." },
    { state: "blocked", question: "The check failed." },
  ],
  [DEAD, { outcome: "maxCost", reason: null }, { state: "stopped", reason: "It reached --max-cost." }],
])("under run, the agent's word that it is done does not count (%#)", async (pid, ending, expected) => {
  const place = machine();
  const session = await working(place);
  await say(session, "STATUS: done");
  await session.end();
  const run = {
    id: session.id,
    title: "Item",
    context: 1,
    runner: { pid },
    ending: ending && { ...ending, at: Date.now() },
  };
  await sessionFile(session.system, session.id).change((stored) => ({ ...stored, run }));
  expect(await rowsOf(place)).toMatchObject([{ task: "Item", ...expected }]);
  expect(await resumedByDefault(place)).toBe(pid === DEAD ? session.id : undefined);
});

test("secrets and control characters are kept out, also of what only the transcript holds", async () => {
  const place = machine();
  const token = `ghp_${"a1B2c3".repeat(6)}`;
  await say(await working(place, {}, `Use ${token}\x1b[2J\x07 now`), `Is ${token} right?`);
  const [{ task, question }] = await rowsOf(place);
  expect(task).toMatch(/^Use .+ now$/);
  expect(question).toMatch(/^Is .+ right\?$/);
  for (const unwanted of [token, "\x1b", "\x07"]) expect(task + question).not.toContain(unwanted);
});

test("a task is one row through a compaction and a resume from a removed worktree, and once done is not resumed", async () => {
  const place = machine();
  const worktree = join(place.root, "shop-cart");
  place.write(".git/worktrees/cart/commondir", "../..");
  place.write(join(worktree, ".git"), "gitdir: ../shop/.git/worktrees/cart");
  const first = await working(place, { pid: DEAD, cwd: worktree });
  await first.save(await first.step(150_000), 151_000);
  await first.compact();
  await saveCost(first.system, first.id, 1.5);
  rmSync(worktree, { recursive: true });
  expect(await rowsOf(place)).toMatchObject([
    { state: "died", worktree, worktreeRemoved: true, contexts: 2 },
  ]);

  const earlier = await findContext(first.system, HOSTS, place.home, { session: first.id.slice(0, 8) });
  const { prompt } = await continuationOf(earlier, place.project);
  expect(prompt).toContain("which has been removed");
  const second = await working(place, {}, prompt);
  await saveCost(second.system, second.id, 0.25);
  expect(await second.compact()).toContain(HANDOFF);
  await say(second, "STATUS: done");
  await second.end();

  const sessions = [first.id, second.id];
  expect(await rowsOf(place)).toMatchObject([
    { sessions, task: "Add a discount.", state: "done", contexts: 4, cost: 1.75 },
  ]);
  expect(await resumedByDefault(place)).toBeUndefined();
});

test("resume takes the task that an API error cut off, and not one whose handoff was restored", async () => {
  const place = machine();
  const yesterday = await working(place);
  await yesterday.save(await yesterday.step(145_000), 146_000);
  await yesterday.compact();
  await say(yesterday, "All added.");
  await yesterday.end();

  const today = await working(place, {}, "Add a coupon.");
  const text = "You've hit your limit. DB_PASSWORD=tr0ub4dor-and-3";
  today.append({
    type: "assistant",
    timestamp: new Date().toISOString(),
    isApiErrorMessage: true,
    message: { id: "failed", model: "<synthetic>", content: [{ type: "text", text }] },
  });
  await today.end();
  expect(await resumedByDefault(place)).toBe(today.id);
  const { state, reason } = (await rowsOf(place)).find(({ session }) => session === today.id);
  expect([state, reason]).toEqual(["stopped", expect.stringMatching(/^You've hit your limit(?!.*tr0ub)/)]);

  await today.start("resume");
  await today.type("Go on.");
  expect((await rowsOf(place)).find(({ session }) => session === today.id).state).toBe("running");
});

test("a prompt that merely names another project's session takes nothing over", async () => {
  const place = machine();
  const other = await working(
    place,
    { pid: DEAD, cwd: join(place.write("../bank/.git/HEAD", ""), "../..") },
    "Move the money.",
  );
  const session = await working(
    place,
    {},
    `[context-guardian] Continuing earlier work, record ${other.id}\n`,
  );
  expect(await session.compact()).not.toContain("Move the money.");
});

test("a limit leaves out old tasks, but never one that runs; empty sessions have no row", async () => {
  const place = machine();
  await working(place, {}, "Runs");
  await (await working(place, {}, "Old")).end();
  await (await working(place, {}, "New")).end();
  await place.session().end();
  expect((await rowsOf(place, { limit: 1, since: Infinity })).map(({ task }) => task)).toEqual([
    "Runs",
    "New",
  ]);
});
