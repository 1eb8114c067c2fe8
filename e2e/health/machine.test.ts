import { execFileSync } from "node:child_process";
import { chmodSync, mkdirSync, readdirSync, readFileSync, realpathSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { install, TASK } from "../other-hosts/journey.ts";
import { handoff, heard, play, save, work } from "../rig/agent.ts";
import { claude, connectModel } from "../rig/claude.ts";
import { connectCodex } from "../rig/codex.ts";
import { fetchNode, NODE_18 } from "../rig/fetch.ts";
import { loggedErrors, sandbox } from "../rig/fixture.ts";
import { connectGemini } from "../rig/gemini.ts";
import { CLI, cli, PLUGIN, start } from "../rig/process.ts";
import { run } from "../rig/run.ts";
import { optionsFor } from "../rig/set-ups.ts";
import { HAS_TMUX, openClaude } from "../rig/terminal.ts";
import { modulesWith } from "../rig/versions.ts";
import { shownToUser, VERBOSE } from "./shown.ts";

const which = (box, program) =>
  realpathSync(
    execFileSync("sh", ["-c", `command -v ${program}`], { env: box.env, encoding: "utf8" }).trim(),
  );

/** A PATH with a shell and git, and with this `node` or none. */
function pathWithOnly(box, node) {
  const bin = join(box.root, "bin");
  mkdirSync(bin);
  for (const program of ["sh", "bash", "git"]) symlinkSync(which(box, program), join(bin, program));
  if (node) symlinkSync(node, join(bin, "node"));
  return bin;
}

/** The script that starts a host, so that it can be run by a Node that is not on its PATH. */
const scriptOf = (host) =>
  host === "codex"
    ? join(modulesWith("@openai/codex"), "@openai/codex/bin/codex.js")
    : join(modulesWith("@google/gemini-cli"), "@google/gemini-cli/bundle/gemini.js");

describe.each([
  ["no Node", () => undefined, "there is no node on the PATH"],
  ["Node 18", () => fetchNode(NODE_18), "Node 20 or later is needed"],
])("with %s the user is told once, and the agent is promised nothing", (_, node, cause) => {
  test("on Claude Code", async () => {
    const box = sandbox();
    const model = await connectModel(box, play([work(20_000), work(150_000), work(167_000), work(20_000)]));
    const outcome = await claude(box, TASK, { env: { PATH: pathWithOnly(box, node()) }, args: VERBOSE });
    expect(model.requests.map(({ kind }) => kind)).toContain("summary");
    expect(model.requests.filter(({ text }) => text.includes("[context-guardian]"))).toEqual([]);
    expect(shownToUser(outcome, new RegExp(cause))).toHaveLength(1);
  });

  async function runOn(host, connect, args, tokens) {
    const box = sandbox();
    const model = await connect(box, play([work(20_000), work(tokens)]));
    await install(box, host);
    const env = { PATH: pathWithOnly(box, node()) };
    const { stderr } = await start(box, process.execPath, [scriptOf(host), ...args], { env });
    expect(model.requests.map(heard)).toEqual(["-", "-", "-"]);
    return { box, env, stderr };
  }

  test("on Gemini CLI", async () => {
    const args = ["--model", "gemini-2.5-pro", "--yolo", "--prompt", TASK];
    const { stderr } = await runOn("gemini", connectGemini, args, 500_000);
    expect(stderr.match(/^Hook .*/gm)).toEqual([expect.stringContaining(cause)]);
  });

  test("on Codex", async () => {
    const args = ["exec", "--dangerously-bypass-hook-trust", TASK];
    const { box, env, stderr } = await runOn("codex", connectCodex, args, 240_000);
    expect(stderr).toContain("hook: SessionStart Completed");
    expect(stderr).not.toMatch(/^hook: .*Failed/m);

    // Only the interactive mode shows what a hook says, so the command is run here as Codex runs it.
    const { command } = JSON.parse(readFileSync(join(PLUGIN, "hooks/codex.json"), "utf8")).hooks
      .SessionStart[0].hooks[0];
    const said = async (source) => {
      const stdin = JSON.stringify({ hook_event_name: "SessionStart", source });
      return (await start(box, "sh", ["-c", command], { env: { ...env, PLUGIN_ROOT: PLUGIN }, stdin }))
        .stdout;
    };
    expect(JSON.parse(await said("startup")).systemMessage).toContain(cause);
    expect(await said("compact")).toBe("");
  });
});

test("the command refuses Node 18 by name", async () => {
  const outcome = await start(sandbox(), fetchNode(NODE_18), [CLI, "install", "--yes"]);
  expect(outcome).toMatchObject({ status: 1, stderr: expect.stringContaining("Node 20 or later is needed") });
});

test("with no state folder to write to, Claude Code is guarded from a temporary one, and says so once", async () => {
  const box = sandbox();
  box.write(box.state, "a file");
  const model = await connectModel(
    box,
    play([work(150_000), save(151_000, handoff("SPARE")), work(167_000)]),
  );
  const outcome = await claude(box, TASK, { env: { TMPDIR: box.root }, args: VERBOSE });
  const requests = model.requests.filter(({ kind }) => kind === "main");
  expect(requests.slice(0, 3).map(heard)).toEqual(["-", "due", "saved"]);
  const record = requests[3].text.split("This is a record").at(-1);
  for (const text of [TASK, "Handoff SPARE"]) expect(record).toContain(text);
  expect(shownToUser(outcome, /cannot be written/)).toHaveLength(1);

  const env = { TMPDIR: box.root };
  for (const [args, shown] of [
    [["status"], "claude-sonnet-4-6"],
    [["sessions"], "1 task"],
    [["resume"], "Handoff SPARE"],
    [["recall", "--project", "discount"], TASK],
    [["history"], "saved"],
  ]) {
    expect(await cli(box, args, { env })).toMatchObject({
      status: 0,
      stdout: expect.stringContaining(shown),
    });
  }
  expect(await run(box, [TASK], { env })).toMatchObject({
    status: 1,
    stderr: expect.stringContaining("progress cannot be stored"),
  });
});

test("run follows its sessions to the temporary folder", async () => {
  const box = sandbox();
  box.write(join(box.state, "sessions"), "a file");
  const moves = [work(150_000), save(151_000, handoff("SPARE")), { tokens: 152_000, text: "Handed off." }];
  const model = await connectModel(box, play([...moves, { text: "STATUS: blocked which colour?" }]));
  expect((await run(box, [TASK])).status).toBe(2);
  expect(model.requests.at(-1).text).toContain("Handoff SPARE");
  expect(JSON.parse((await cli(box, ["sessions", "--json"])).stdout)).toMatchObject([
    { state: "blocked", question: "which colour?", contexts: 2, cost: expect.any(Number) },
  ]);
});

test("when the state folder fails in mid-session, no rotation is promised that the mod would not make", async () => {
  const box = sandbox();
  const breakFolder = () => {
    const [id] = readdirSync(join(box.state, "sessions"));
    rmSync(join(box.state, "sessions", id), { recursive: true, maxRetries: 5 });
    box.write(join(box.state, "sessions", id), "a file");
    return work(150_000);
  };
  const moves = [work(20_000), breakFolder, work(151_000), save(152_000, handoff("SPARE"))];
  const model = await connectModel(box, play(moves));
  await claude(box, TASK, { env: { TMPDIR: box.root, CONTEXT_GUARDIAN_AFTER_HANDOFF: "rotate" } });
  expect(model.requests.at(-1).latest).toMatch(/Handoff saved\. Carry on/);
  expect(model.requests.at(-1).text).not.toContain("end your turn");
});

test("a slow git does not cost the checkpoint when the session ends", async () => {
  const box = sandbox();
  const slowGit = `#!/bin/sh\ncase "$*" in *status*) sleep 2;; esac\nexec '${which(box, "git")}' "$@"\n`;
  chmodSync(box.write(join(box.root, "bin/git"), slowGit), 0o755);
  await connectModel(box, play([work(20_000)]));
  const { stderr } = await claude(box, TASK, { env: { PATH: `${box.root}/bin:${box.env.PATH}` } });
  expect(stderr).not.toMatch(/cancelled/i);
  rmSync(join(box.home, ".claude/projects"), { recursive: true });
  expect((await cli(box, ["resume"])).stdout).toContain(TASK);
});

test.each(["2.1.287", "2.1.332"])(
  "on Claude Code %s the mod leaves everything to the hooks",
  async (version) => {
    const box = sandbox();
    const model = await connectModel(
      box,
      play([work(150_000), save(151_000, handoff("OLD")), work(167_000)]),
    );
    await claude(box, TASK, { version, env: { CONTEXT_GUARDIAN_AFTER_HANDOFF: "rotate" } });
    expect(model.requests[2].latest).toMatch(/Handoff saved\. Carry on/);
    expect(model.requests.at(-1).text.split("This is a record").at(-1)).toContain("Handoff OLD");
    expect(model.requests.filter(({ text }) => text.includes("end your turn"))).toEqual([]);
    expect(readdirSync(box.state, { recursive: true }).filter((name) => /\.(lock|tmp)$/.test(name))).toEqual(
      [],
    );
    expect(loggedErrors(box)).toBe("");
  },
);

test.skipIf(!HAS_TMUX).each(["the mod", "command hooks alone"])(
  "with %s the terminal shows each line once, and names the plugin once in it",
  async (setUp) => {
    const box = sandbox();
    box.write(".context-guardian.json", { reminders: "often" });
    await connectModel(box, play([work(145_000), { tokens: 145_000, text: "Turn one." }]));
    const terminal = await openClaude(box, optionsFor(box, setUp));
    await terminal.submit(TASK);
    await terminal.waitFor("Turn one.");
    const lines = terminal.screen().split("\n");
    expect(terminal.screen()).not.toContain("failed");
    for (const text of ["The config has a mistake", "tokens: handoff due"]) {
      const [line, ...others] = lines.filter((each) => each.includes(text));
      expect([line.slice(0, line.indexOf(text)).match(/context-guardian/g).length, others]).toEqual([1, []]);
    }
  },
);
