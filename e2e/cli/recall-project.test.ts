import { execFileSync } from "node:child_process";
import {
  appendFileSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  utimesSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { lines, prompt } from "../../packages/hooks/src/hosts/claude-code/fixtures/rows.ts";
import { loggedErrors, sandbox } from "../rig/fixture.ts";
import { CLI, cli, start, until } from "../rig/process.ts";
import { NODE } from "../rig/versions.ts";

const git = (box, ...args) => execFileSync("git", args, { cwd: box.project, env: box.env, stdio: "ignore" });

function worktree(box, name) {
  git(box, "worktree", "add", join(box.root, name));
  return join(box.root, name);
}

/** A session that Claude Code has stored, and we have not. */
function pastSession(box, id, cwd, ...texts) {
  const rows = texts.map((text) => ({ ...prompt(text), cwd }));
  return box.write(join(box.home, ".claude/projects/any", `${id}.jsonl`), lines(rows));
}

async function storedSession(box, id, cwd, ...texts) {
  const transcript_path = pastSession(box, id, cwd, ...texts);
  for (const hook_event_name of ["SessionStart", "SessionEnd"])
    await cli(box, ["hook"], {
      stdin: JSON.stringify({ hook_event_name, session_id: id, transcript_path, cwd }),
    });
}

async function found(box, ...args) {
  const { stdout, stderr } = await cli(box, ["recall", "--project", "--json", ...args]);
  expect(stderr).not.toContain("context-guardian:");
  const { results, notes } = JSON.parse(stdout);
  expect(notes.join()).not.toContain("index could not be used");
  return results;
}

const sessionsFor = async (box, ...args) => (await found(box, ...args)).map(({ session }) => session).sort();
const filesIn = (folder) =>
  readdirSync(folder, { recursive: true, encoding: "utf8" }).map((name) => join(folder, name));
const searchFiles = (box) => filesIn(join(box.state, "cache")).filter((path) => /\.(gz|sqlite)/.test(path));
const cachedText = (box) =>
  searchFiles(box)
    .map((path) => (path.endsWith(".gz") ? gunzipSync(readFileSync(path)) : readFileSync(path)))
    .join()
    .toLowerCase();

async function cleanUp(box, id) {
  const folder = join(box.state, "sessions", id);
  for (const path of filesIn(folder)) utimesSync(path, 1e9, 1e9);
  rmSync(join(box.state, "session-index.json"), { force: true });
  await storedSession(box, "new", box.project, "Hello.");
  expect(existsSync(folder)).toBe(false);
}

test("it covers every worktree, removed ones and earlier transcripts too, and no other repository", async () => {
  const box = sandbox();
  const [kept, removed, deleted] = ["kept", "removed", "deleted"].map((name) => worktree(box, name));
  const others = [join(box.root, "shop-2"), join(box.project, "vendor")];
  for (const other of others) git(box, "init", other);
  await storedSession(box, "stored", removed, "Take Adyen as the provider.");
  await storedSession(box, "foreign", others[0], "Our provider is secret.");
  const folders = { main: box.project, kept, removed, deleted, nested: join(box.project, ".worktrees/gone") };
  for (const [id, cwd] of Object.entries({ ...folders, ...others, gone: join(box.root, "shop-3") }))
    pastSession(box, id, cwd, `The provider of ${id}.`);
  git(box, "worktree", "remove", removed);
  rmSync(deleted, { recursive: true });

  expect(await sessionsFor(box, "provider")).toEqual([...Object.keys(folders), "stored"].sort());
  expect(await sessionsFor(box, "provider", "--host", "codex")).toEqual([]);
  expect(await sessionsFor(box, "provider", "--kind", "reply")).toEqual([]);
  expect(await sessionsFor(box, "provider", "--order", "first", "--limit", "1")).toEqual(["stored"]);
  expect(await sessionsFor(box, '"adyen as the"')).toEqual(["stored"]);

  const { stdout } = await cli(box, ["recall", "--project", "adyen"], { cwd: kept });
  const [, id] =
    /(\w+), the user's prompt, task stored "Take Adyen as the provider\.", \d{4}-\d\d-\d\d\n/.exec(stdout);
  expect(await sessionsFor(box, "--id", id)).toEqual(["stored"]);
  expect(loggedErrors(box)).toBe("");
});

test("the index follows the transcripts, and may be damaged, left locked or deleted", async () => {
  const box = sandbox();
  const path = pastSession(box, "one", box.project, "Sell apples.");
  expect(await sessionsFor(box, "pears")).toEqual([]);
  appendFileSync(path, lines([prompt("And pears.")]));
  const harms = [
    () => {},
    () =>
      writeFileSync(
        searchFiles(box).find((file) => file.endsWith(".sqlite")),
        "damaged ".repeat(999),
      ),
    () =>
      writeFileSync(
        searchFiles(box).find((file) => file.endsWith(".gz")),
        "damaged",
      ),
    () => mkdirSync(`${searchFiles(box).find((file) => file.endsWith(".sqlite"))}.lock`),
    () => rmSync(join(box.state, "cache"), { recursive: true }),
  ];
  for (const harm of harms) {
    harm();
    expect(await sessionsFor(box, "pears")).toEqual(["one"]);
  }
  rmSync(path);
  expect(await sessionsFor(box, "pears")).toEqual([]);
  expect(cachedText(box)).not.toContain("pears");
});

test("without a folder for the index, the latest sessions are still searched", async () => {
  const box = sandbox();
  pastSession(box, "one", box.project, "Sell apples.");
  box.write(join(box.state, "cache"), "a file");
  expect((await cli(box, ["recall", "--project", "apples"])).stdout).toMatch(
    /Sell apples.*index could not be used/s,
  );
});

test("what an earlier release forgot, and noted only in the session, outlives that session", async () => {
  const box = sandbox();
  await storedSession(box, "stored", box.project, "Sell walnuts.", "Greet the walrus.");
  await cli(box, ["forget", (await found(box, "walrus"))[0].id]);
  rmSync(join(box.state, "forgotten.json"));
  await cleanUp(box, "stored");
  expect((await found(box, "walnuts walrus")).map(({ text }) => text)).toEqual(["Sell walnuts."]);
});

test("a task's sessions are indexed once, under its first prompt and with its secrets masked", async () => {
  const box = sandbox();
  await storedSession(box, "first", box.project, "Fix the login.", "Try kq7Zp2mX9w on the login page.");
  const resumed = (await cli(box, ["resume", "--session", "first"])).stdout;
  const second = {
    session_id: "second",
    transcript_path: pastSession(box, "second", box.project),
    cwd: box.project,
  };
  for (const hook_event_name of ["SessionStart", "UserPromptSubmit"])
    await cli(box, ["hook"], { stdin: JSON.stringify({ ...second, hook_event_name, prompt: resumed }) });
  await storedSession(box, "second", box.project, resumed, "For the login, DB_PASSWORD=kq7Zp2mX9w");
  const results = await found(box, "login", "--order", "first");
  expect(results.map(({ session }) => session)).toEqual(["first", "first", "second"]);
  for (const { task } of results) expect(task).toEqual({ id: "first", title: "Fix the login." });
  expect(JSON.stringify(results)).not.toContain("kq7Zp2mX9w");
});

test("an agent waits for a part of a large index, and the rest is built without it", async () => {
  const box = sandbox();
  for (let i = 0; i < 6; i++) pastSession(box, `session${i}`, box.project, `Sell fruit ${i}.`);
  // Each look at the clock takes a minute.
  const slow = box.write(join(box.root, "slow.cjs"), "let now = 0; performance.now = () => (now += 60_000);");
  const { stdout } = await start(box, NODE, [
    "--require",
    slow,
    CLI,
    "recall",
    "--project",
    "--for-agent",
    "fruit",
  ]);
  expect(stdout.match(/Sell fruit \d\.\n```/g)).toHaveLength(3);
  expect(stdout).toContain("3 of 6 sessions, the oldest, are still being indexed");
  await until("the rest", () => searchFiles(box).filter((path) => path.endsWith(".gz")).length === 6);
  expect(await sessionsFor(box, "fruit")).toHaveLength(6);
});

test("what is forgotten leaves the index and does not return, even after its session is cleaned up", async () => {
  const box = sandbox();
  await storedSession(
    box,
    "stored",
    box.project,
    "Sell walnuts.",
    "Greet the walrus.",
    "The door code is tulip77.",
  );
  pastSession(box, "past", box.project, "Feed the narwhal.", "Pet the dugong.", "Its code was tulip77 too.");
  const ids = [];
  for (const word of ["walrus", "narwhal", "dugong"]) ids.push((await found(box, word))[0].id);
  expect(cachedText(box)).toMatch(/tulip77/);

  expect(await cli(box, ["forget", ...ids])).toMatchObject({ status: 0 });
  expect(await cli(box, ["forget", "--text"], { stdin: "tulip77" })).toMatchObject({ status: 0 });
  const FORGOTTEN = /walrus|narwhal|dugong|tulip77/;
  expect(cachedText(box)).not.toMatch(FORGOTTEN);
  expect(cachedText(box)).toContain("walnuts");

  await cleanUp(box, "stored");
  expect(cachedText(box)).not.toContain("walnuts");

  rmSync(join(box.state, "cache"), { recursive: true });
  const answer = JSON.stringify(await found(box, "walnuts walrus narwhal dugong code"));
  expect(answer).toContain("walnuts");
  expect(answer + cachedText(box)).not.toMatch(FORGOTTEN);
});

test("a forgotten prompt does not return from a record that was pasted into another transcript", async () => {
  const box = sandbox();
  await storedSession(box, "stored", box.project, "Sell walnuts.", "Greet the walrus.");
  const record = (await cli(box, ["resume"])).stdout;
  await cli(box, ["forget", (await found(box, "walrus"))[0].id]);
  pastSession(box, "past", box.project, `${record}Crack the walnuts.`);
  const texts = (await found(box, "walnuts walrus")).map(({ text }) => text);
  expect(texts.sort()).toEqual(["Crack the walnuts.", "Sell walnuts."]);
  expect(cachedText(box)).not.toContain("walrus");
});
