import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { heard, play, work } from "../rig/agent.ts";
import { claude, connectModel } from "../rig/claude.ts";
import { succeeds, withClaudeOnPath } from "../rig/installed.ts";
import { CLI, cli, start } from "../rig/process.ts";
import { optionsFor } from "../rig/set-ups.ts";

const OWN = [
  "\uFEFF{",
  '\t"statusLine": { "type": "command", "command": "echo caf\\u00e9", "padding": 1 },',
  '\t"cleanupPeriodDays" : 30.0,',
  '\t"permissions": {"allow": ["Bash(ls)"]}',
  "}",
].join("\r\n");

const text = (path) => fs.readFileSync(path, "utf8");
const filesIn = (folder) => fs.readdirSync(folder, { recursive: true }).sort();

async function isReminded(box, setUp = "the mod") {
  const model = await connectModel(box, play([work(30_000), work(145_000)]));
  await claude(box, "Add a discount.", optionsFor(box, setUp, { plugin: null }));
  return model.requests.map(heard).includes("due");
}

test("install changes only our keys, and uninstall gives back every byte and keeps the state", async () => {
  const box = withClaudeOnPath();
  box.write(box.settings, OWN);
  await succeeds(box, "install", "--yes");
  const installed = text(box.settings);
  expect(installed).toMatch(
    /^\uFEFF\{\r\n\t"statusLine": \{ "type": "command", "command": "node .*, "padding": 1 \}/,
  );
  expect(installed).toContain(
    '\t"cleanupPeriodDays" : 30.0,\r\n\t"permissions": {"allow": ["Bash(ls)"]},\r\n',
  );
  expect(await isReminded(box)).toBe(true);

  await succeeds(box, "install", "--yes");
  expect(text(box.settings)).toBe(installed);
  const { command } = JSON.parse(installed.slice(1)).statusLine;
  const stdin = JSON.stringify({ session_id: "one", cwd: box.project, model: { display_name: "Opus" } });
  expect((await start(box, "sh", ["-c", command], { stdin })).stdout).toMatch(/café\n.*Opus/);

  await succeeds(box, "uninstall", "--yes");
  expect(text(box.settings)).toBe(OWN);
  expect(filesIn(box.home).filter((file) => /^\.claude.*context-guardian/.test(file))).toEqual([]);
  expect(await isReminded(box)).toBe(false);
  expect(filesIn(box.state)).toContainEqual(expect.stringContaining("checkpoint.json"));
  expect((await succeeds(box, "uninstall")).stdout).toContain("not installed");
});

test.each([false, true])("uninstall keeps later changes (installed again meanwhile: %s)", async (again) => {
  const box = withClaudeOnPath();
  const change = (settings) => settings.replace("30.0", "7").replace("caf\\u00e9", "tea");
  box.write(box.settings, OWN.replace("caf\\u00e9", "tea"));
  await succeeds(box, "install", "--yes");
  box.write(box.settings, change(text(box.settings)));
  if (again) await succeeds(box, "install", "--yes");
  await succeeds(box, "uninstall", "--yes");
  expect(text(box.settings)).toBe(change(OWN));
});

test("a user who had no settings file is left with none, and --purge deletes only what is ours", async () => {
  const box = withClaudeOnPath();
  box.env.CONTEXT_GUARDIAN_HOME = join(box.home, "notes");
  box.write(join(box.home, "notes/mine.md"), "Mine");
  await succeeds(box, "install", "--yes");
  expect(await isReminded(box)).toBe(true);
  for (const name of ["reports/last.txt", "forgotten.json"]) box.write(join(box.home, "notes", name), "{}");
  await succeeds(box, "uninstall", "--yes", "--purge");
  expect(fs.existsSync(box.settings)).toBe(false);
  expect(filesIn(join(box.home, "notes"))).toEqual(["mine.md"]);
});

test("settings under CLAUDE_CONFIG_DIR, behind a chain of links, are edited where they are", async () => {
  const box = withClaudeOnPath();
  box.env.CLAUDE_CONFIG_DIR = join(box.root, "work profile");
  const real = box.write(join(box.root, "dotfiles/claude.json"), OWN);
  fs.chmodSync(real, 0o640);
  const links = [join(box.env.CLAUDE_CONFIG_DIR, "settings.json"), join(box.root, "middle.json")];
  fs.mkdirSync(box.env.CLAUDE_CONFIG_DIR);
  fs.symlinkSync("../middle.json", links[0]);
  fs.symlinkSync(real, links[1]);

  await succeeds(box, "install", "--yes");
  expect(text(real)).toContain("enabledPlugins");
  expect(await isReminded(box)).toBe(true);
  await succeeds(box, "uninstall", "--yes");
  expect(links.map((link) => fs.lstatSync(link).isSymbolicLink())).toEqual([true, true]);
  expect([text(real), fs.statSync(real).mode & 0o777]).toEqual([OWN, 0o640]);
  expect(fs.existsSync(dirname(box.settings))).toBe(false);
});

test.each(["the mod", "managed settings"])(
  "with %s, a home with quotes and a backslash works",
  async (setUp) => {
    const box = withClaudeOnPath();
    box.env.HOME = join(box.root, `o'b "q" \\ $x`);
    fs.mkdirSync(box.env.HOME);
    const { stdout } = await succeeds(box, "install", "--yes");
    expect(await isReminded(box, setUp)).toBe(true);
    const addToPath = /^ {2}(export PATH=.*)$/m.exec(stdout)[1];
    expect((await start(box, "sh", ["-c", `${addToPath}\ncontext-guardian doctor`])).stdout).toContain(
      "No check failed",
    );
  },
);

test("installing the same version again, even from the installed copy, refreshes the host's cache", async () => {
  const box = withClaudeOnPath();
  await succeeds(box, "install", "--yes");
  box.write(join(box.plugin, "dist/newer.txt"), "");
  const copy = join(box.plugin, "dist/context-guardian.cjs");
  expect((await start(box, process.execPath, [copy, "install", "--yes"])).status).toBe(0);
  const cached = () =>
    filesIn(join(box.home, ".claude/plugins/cache")).some((file) => file.endsWith("newer.txt"));
  expect(cached()).toBe(true);
  await succeeds(box, "install", "--yes");
  expect(cached()).toBe(false);
});

test("the settings of the project that it is run in are left alone", async () => {
  const box = withClaudeOnPath();
  await succeeds(box, "install", "--yes");
  const shared = JSON.stringify(JSON.parse(text(box.settings)));
  const file = box.write(".claude/settings.json", shared);
  await succeeds(box, "uninstall", "--yes");
  expect(text(file)).toBe(shared);
});

test.each([
  ["a comment", '{\n  "model": "opus"\n  // fast\n}', ":3: not valid JSON (a comment)"],
  ["a missing comma", '{\n  "model": "opus"\n  "theme": "dark"\n}', ":3: not valid JSON (comma expected)"],
  ["a trailing comma", '{\n  "model": "opus",\n}', ":3: not valid JSON"],
  ["a list", "[]", ":1: the settings must be a JSON object"],
  ["a statusline of the wrong shape", '{"statusLine": "mine.sh"}', ': "statusLine" must be an object'],
  ["a value that the host rejects", '{"model": 5}', ": enabling the plugin there had no effect"],
])("settings with %s are named, and nothing is installed", async (_, settings, message) => {
  const box = withClaudeOnPath();
  box.write(box.settings, settings);
  const { status, stderr } = await cli(box, ["install", "--yes"]);
  expect([status, stderr]).toEqual([1, expect.stringContaining(box.settings + message)]);
  expect(text(box.settings)).toBe(settings);
  expect(filesIn(box.home).filter((file) => file.includes("context-guardian"))).toEqual([]);
});

test("a dry run, no terminal and no claude each change nothing", async () => {
  const box = withClaudeOnPath();
  const before = filesIn(box.home);
  expect((await succeeds(box, "install", "--dry-run")).stdout).toContain(box.settings);
  expect(await cli(box, ["install"])).toMatchObject({ status: 1, stderr: expect.stringContaining("--yes") });
  expect(await cli(box, ["install", "--yes"], { env: { PATH: box.project } })).toMatchObject({
    status: 1,
    stderr: expect.stringContaining("no `claude` on PATH"),
  });
  expect(filesIn(box.home)).toEqual(before);
});

// util-linux's `script` lends the command a terminal.
test.runIf(process.platform === "linux").each([
  ["y\n", 0],
  ["\n", 1],
  ["\x04", 1],
])("on a terminal it asks, and %j exits with %i", async (answer, status) => {
  const box = withClaudeOnPath();
  const child = spawn("script", ["-qec", 'node "$CLI" install --host claude-code', "/dev/null"], {
    env: { ...box.env, CLI },
  });
  box.defer(() => child.kill());
  let screen = "";
  child.stdout.on("data", function answerOnce(chunk) {
    screen += chunk;
    if (!screen.includes("[y/N]")) return;
    child.stdout.off("data", answerOnce);
    child.stdin.write(answer);
  });
  expect((await once(child, "exit"))[0]).toBe(status);
  expect(fs.existsSync(box.plugin)).toBe(status === 0);
});
