import { appendFileSync, readdirSync, rmSync } from "node:fs";
import { delimiter, join } from "node:path";
import { describe, expect, test } from "vitest";
import { play, work } from "../rig/agent.ts";
import { claude, connectModel } from "../rig/claude.ts";
import { connectCodex } from "../rig/codex.ts";
import { fetchPackages } from "../rig/fetch.ts";
import { sandbox } from "../rig/fixture.ts";
import { connectGemini } from "../rig/gemini.ts";
import { succeeds, withClaudeOnPath } from "../rig/installed.ts";
import { cli } from "../rig/process.ts";
import { optionsFor } from "../rig/set-ups.ts";

test.each([
  ["claude-code", "@anthropic-ai/claude-code@2.1.112", "2.1.176"],
  ["codex", "@openai/codex@0.150.0", "0.153.0"],
  ["gemini", "@google/gemini-cli@0.38.2", "0.45.2"],
])(
  "install and doctor refuse a %s that is too old, and name the least version",
  async (host, spec, least) => {
    const box = sandbox();
    box.env.PATH = join(fetchPackages(spec), ".bin") + delimiter + box.env.PATH;
    const installed = await cli(box, ["install", "--host", host, "--yes"]);
    expect(installed).toMatchObject({
      status: 1,
      stderr: expect.stringContaining(`${least} or later is needed`),
    });
    const checked = await cli(box, ["doctor", "--host", host]);
    expect(checked).toMatchObject({ status: 1, stdout: expect.stringMatching(`FAIL .*${least} or later`) });
  },
);

describe("doctor looks at the latest compaction", () => {
  async function findingAfter(counts, optionsIn) {
    const box = withClaudeOnPath();
    await succeeds(box, "install", "--yes");
    await connectModel(box, play(counts.map(work)));
    await claude(box, "Add a discount.", { plugin: null, ...optionsIn?.(box) });
    return /^\w+ +Compactions .*(\n +→.*)?/m.exec((await succeeds(box, "doctor")).stdout)[0];
  }

  test("and is content if a request came before it", async () => {
    expect(await findingAfter([20_000, 150_000, 167_000])).toMatch(/^ok .*came after a request/);
  });

  test("and finds a flag that the command hooks cannot see", async () => {
    const options = { model: "claude-opus-5-6", plugin: null, args: ["--autocompact", "200000"] };
    const finding = await findingAfter([20_000, 150_000, 167_000], (box) =>
      optionsFor(box, "command hooks alone", options),
    );
    expect(finding).toMatch(/^warn .*at 167,\d+ tokens with no request .*compacts earlier.*\n.*set "limit"/);
  });

  test("and finds one step that was too large", async () => {
    expect(await findingAfter([20_000, 60_000, 175_000])).toMatch(
      /^warn .*one step took the context there from 60,/,
    );
  });

  test("and finds a session in which no hook ran", async () => {
    const finding = await findingAfter([20_000, 150_000, 167_000], () => ({
      args: ["--settings", '{"disableAllHooks":true}'],
    }));
    expect(finding).toMatch(/^warn .*the hooks never ran in it/);
  });
});

const faultsIn = async (box, ...args) =>
  (await cli(box, ["doctor", ...args])).stdout.match(/^(?:FAIL|warn) .*/gm) ?? [];

test("doctor reads the variables that Claude Code's settings give to hooks", async () => {
  const box = withClaudeOnPath();
  await succeeds(box, "install", "--yes");
  box.env.CLAUDE_CODE_SAFE_MODE = "1";
  box.write(".claude/settings.json", {
    env: { CLAUDE_CODE_SIMPLE: "true", CLAUDE_CODE_SKIP_PROMPT_HISTORY: "1", PATH: "$PATH:/opt/tools" },
  });
  box.write(".claude/settings.local.json", {
    env: { CLAUDE_CODE_SKIP_PROMPT_HISTORY: "0", CONTEXT_GUARDIAN_ENABLED: false },
  });
  expect(await faultsIn(box)).toEqual(
    [/SIMPLE turns hooks off/, /SAFE_MODE turns hooks off/, /has no node/, /switched off/].map((pattern) =>
      expect.stringMatching(pattern),
    ),
  );
});

test("doctor reads Gemini CLI's system settings and .env file, and Codex's .env file", async () => {
  const box = sandbox();
  await connectGemini(box, play([]), { hooksConfig: { enabled: true } });
  await succeeds(box, "install", "--host", "gemini", "--yes");
  const settings = { hooksConfig: { enabled: false }, model: { compressionThreshold: 0.25 } };
  box.env.GEMINI_CLI_SYSTEM_SETTINGS_PATH = box.write(join(box.root, "system/settings.json"), settings);
  box.write(".env", "export CONTEXT_GUARDIAN_ENABLED='false' # too chatty\n");
  const { stdout } = await cli(box, ["doctor", "--host", "gemini"]);
  expect(stdout).toMatch(/^FAIL +Hooks .*\n.*system.settings\.json/m);
  expect(stdout).toMatch(/^FAIL +Config +the guardian is switched off/m);
  expect(stdout).toMatch(/Limit +262,144 tokens/);

  await connectCodex(box, play([]));
  box.write(join(box.home, ".codex/.env"), "CONTEXT_GUARDIAN_ENABLED=false\n");
  expect(await faultsIn(box, "--host", "codex")).toContainEqual(expect.stringContaining("switched off"));
});

test("doctor finds that the latest session had no hooks, or a transcript that cannot be read", async () => {
  const box = withClaudeOnPath();
  await succeeds(box, "install", "--yes");
  await connectModel(box, play([work(20_000), { text: "Done." }, work(150_000)]));
  await claude(box, "Add a discount.", { plugin: null, args: ["--settings", '{"disableAllHooks":true}'] });
  expect(await faultsIn(box)).toEqual([expect.stringMatching(/^warn +Sessions +no hook ran/)]);

  await claude(box, "Add a coupon.", { plugin: null });
  expect(await faultsIn(box)).toEqual([]);

  const projects = join(box.home, ".claude/projects");
  const [id] = readdirSync(join(box.state, "sessions"));
  const transcript = join(projects, readdirSync(projects)[0], `${id}.jsonl`);
  appendFileSync(transcript, `${JSON.stringify({ type: "assistant", version: "9.0.0", message: 7 })}\n`);
  expect(await faultsIn(box)).toEqual([expect.stringMatching(/^FAIL +Sessions .*not understood.*9\.0\.0/)]);
  rmSync(transcript);
  expect(await faultsIn(box)).toEqual([expect.stringMatching(/^warn +Sessions .*no transcript/)]);
});
