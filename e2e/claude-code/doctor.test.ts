import fs from "node:fs";
import { delimiter, join } from "node:path";
import { expect, test } from "vitest";
import { play, work } from "../rig/agent.ts";
import { CLAUDE, CLAUDE_DIR, claude, connectModel } from "../rig/claude.ts";
import { succeeds, withClaudeOnPath } from "../rig/installed.ts";
import { cli } from "../rig/process.ts";
import { optionsFor } from "../rig/set-ups.ts";

async function installed() {
  const box = withClaudeOnPath();
  await succeeds(box, "install", "--yes");
  return box;
}

const local = (settings) => (box) => box.write(".claude/settings.local.json", settings);
const config = (settings) => (box) =>
  box.write(join(box.home, ".config/context-guardian/config.json"), settings);
const amend = (keys) => (box) =>
  box.write(box.settings, { ...JSON.parse(fs.readFileSync(box.settings, "utf8")), ...keys });

test("fails before the install, and passes after it without leaving a session behind", async () => {
  const box = withClaudeOnPath();
  const before = await cli(box, ["doctor"]);
  expect([before.status, before.stdout]).toEqual([1, expect.stringMatching(/FAIL +Plugin +not installed/)]);

  await succeeds(box, "install", "--yes");
  box.write(
    join(box.root, `context-guardian-${process.getuid()}.log`),
    "2020-01-01T00:00:00.000Z long ago\n",
  );
  expect((await succeeds(box, "doctor")).stdout).toMatch(/ok +Hook run/);
  expect(fs.existsSync(box.state)).toBe(false);
  expect(fs.readdirSync(box.root).filter((name) => name.includes("doctor"))).toEqual([]);
});

test.each([
  ["the mod", /the mod ran[\s\S]*367,000 tokens for claude-opus-5-6, reported by the host/],
  ["managed settings", /367,000 tokens for claude-opus-5-6, reported by the host/],
  ["command hooks alone", /command hooks served[\s\S]*367,000 tokens for claude-opus-5-6, predicted/],
])("after a session with %s, tells what ran and whence the limit came", async (setUp, expected) => {
  const box = await installed();
  await connectModel(box, play([work(30_000)]));
  // A plugin that is named on the command line takes the place of the installed one.
  await claude(box, "Add a discount.", optionsFor(box, setUp, { plugin: null, model: "claude-opus-5-6" }));
  config({ thresholds: { emergency: "350k" } })(box);
  expect((await succeeds(box, "doctor")).stdout).toMatch(expected);
});

const monitor = { hooks: [{ type: "command", command: "node ~/hooks/gsd-context-monitor.js" }] };

test.each([
  ["Thresholds", "emergency at 190,000 tokens can never fire", config({ thresholds: { emergency: "190k" } })],
  ["Config", '"reminders" must be one of', config({ reminders: "often" })],
  ["Config", "switched off", config({ enabled: false })],
  ["Hooks", "disableAllHooks", local({ disableAllHooks: true })],
  ["Plugin", "disabled", local({ enabledPlugins: { "context-guardian@context-guardian": false } })],
  ["Plugin", "off, though", amend({ model: 5 })],
  ["Settings", "settings.local.json:2", local("{\n// none\n}")],
  ["Statusline", "not set", amend({ statusLine: undefined })],
  ["Other monitors", "gsd-context-monitor", amend({ hooks: { PostToolUse: [monitor] } })],
  ["Hook run", "said nothing", (box) => box.write(join(box.plugin, "dist/hook-claude-code.cjs"), "")],
  ["State folder", "ENOTDIR", (box) => box.write(box.state, "a file")],
  ["Errors", "Not a Claude Code hook payload", (box) => cli(box, ["hook"], { stdin: "{}" })],
  ["Node", "no `node` on PATH", (box) => Object.assign(box.env, { PATH: CLAUDE_DIR })],
])("fails %s with %j, and says how to mend it", async (check, cause, spoil) => {
  const box = await installed();
  await spoil(box);
  const { status, stdout } = await cli(box, ["doctor"]);
  expect(stdout).toMatch(new RegExp(`^FAIL +${check} .*${cause}.*\\n +→ \\w`, "m"));
  expect(status).toBe(1);
});

test("warns, and does not fail, for a host too old for mods and a level that another hides", async () => {
  const box = await installed();
  const older = `#!/bin/sh\n[ "$1" = --version ] && echo "2.1.300 (Claude Code)" || exec "${CLAUDE}" "$@"\n`;
  fs.chmodSync(box.write(join(box.root, "bin/claude"), older), 0o755);
  box.env.PATH = join(box.root, "bin") + delimiter + box.env.PATH;
  config({ thresholds: { windDown: 70 } })(box);
  const { stdout } = await succeeds(box, "doctor");
  expect(stdout).toMatch(/warn +Claude Code +2\.1\.300; the mod needs 2\.1\.333/);
  expect(stdout).toMatch(/warn +Thresholds +headsUp .* can never fire/);
});

test("install mends a plugin that has been deleted", async () => {
  const box = await installed();
  fs.rmSync(box.plugin, { recursive: true });
  expect((await cli(box, ["doctor"])).status).toBe(1);
  await succeeds(box, "install", "--yes");
  await succeeds(box, "doctor");
});
