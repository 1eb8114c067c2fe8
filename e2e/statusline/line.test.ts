import { execFileSync, spawnSync } from "node:child_process";
import { readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { loggedErrors, sandbox } from "../rig/fixture.ts";
import { until } from "../rig/process.ts";
import { scene } from "./scene.ts";

const plan = (...statuses) =>
  statuses.map((status, i) => `## Phase ${i + 1}: Part\n**Status:** ${status}\n`).join("\n");
const seconds = (ago) => Math.floor(Date.now() / 1000) - ago;

test("shows what there is to say, and drops minor segments in a narrow pane", async () => {
  const box = sandbox();
  const { line, freshLine, respond } = scene(box);
  box.write("MASTER_PLAN.md", plan("completed", "in-progress", "planned", "planned"));
  box.write("README.md", "changed");
  execFileSync("git", ["worktree", "add", "--quiet", "../other"], { cwd: box.project, env: box.env });
  const todos = ["completed", "in_progress", "pending"].map((status) => ({ content: "Work", status }));
  respond(20_000, "TodoWrite", { todos });
  respond(30_000, "Bash", { command: "npm test" });
  respond(40_000, "Agent", { subagent_type: "reviewer" });
  respond(50_000, "Agent", { subagent_type: "team:impl" }, "running");
  respond(84_000, "Agent", { subagent_type: "\x1b[2Jplan\n" }, "running");

  expect(await line()).toBe("Sonnet 4.6 │ shop │ █████░░░░░ 50%");
  expect(await freshLine()).toBe(
    "Sonnet 4.6 │ shop │ █████░░░░░ 50% │ 2 dirty │ WT:1 │ Phase 2/4 │ pass │ 2 agents (impl,plan) │ 2 todos",
  );
  expect(await line([], { env: { COLUMNS: "60" } })).toBe(
    "█████░░░░░ 50% │ 2 dirty │ pass │ 2 agents (impl,plan)",
  );
  expect(await line([], { env: { COLUMNS: "12" } })).toBe("50%");
  expect(await line(["--segments=dirty,phase"], { env: { NO_COLOR: "" } })).toBe(
    "\x1b[31m2 dirty\x1b[0m\x1b[2m │ \x1b[0m\x1b[34mPhase 2/4\x1b[0m",
  );
  expect(loggedErrors(box)).toBe("");
});

test("the config chooses and orders the segments, and --segments overrules it", async () => {
  const box = sandbox();
  const { line } = scene(box);
  box.write(".context-guardian.json", { statusline: { segments: ["version", "time", "project"] } });
  expect(await line()).toMatch(/^v2\.1\.358 │ \d\d:\d\d │ shop$/);
  expect(await line(["--segments", "Project, model"])).toBe("shop │ Sonnet 4.6");
  expect(await line(["--segments", "cost"])).toContain('"cost" is not a segment; there are model,');
});

test("the later of the agent's test run and .test-status is shown, with its age if it is old", async () => {
  const box = sandbox();
  const { freshLine, respond } = scene(box);
  box.write(".claude/.test-status", `pass|0|${seconds(3 * 3600)}\n`);
  expect(await freshLine(["--segments=tests"])).toBe("pass (3 hours ago)");
  respond(20_000, "Bash", { command: "pytest -q" }, "failed");
  expect(await freshLine(["--segments=tests"])).toBe("fail");
});

test("a finished plan gives way to one that is under way, and a link out of the project is not read", async () => {
  const box = sandbox();
  const { freshLine } = scene(box);
  symlinkSync(box.write(join(box.root, "outside.md"), plan("planned")), join(box.project, "MASTER_PLAN.md"));
  expect(await freshLine(["--segments=phase"])).toBe("");

  const other = sandbox();
  const inside = scene(other);
  other.write("master_plan.md", plan("completed"));
  expect(await inside.freshLine(["--segments=phase"])).toBe("Phase 1/1 ✓");
  other.write(".planning/STATE.md", "## Current Position\nPhase: 30 of 16\n");
  expect(await inside.freshLine(["--segments=phase"])).toBe("Phase 30");
});

test("renders do not wait for git, and start one refresh between them", async () => {
  const box = sandbox();
  const { line, refreshed } = scene(box);
  const [calls, gate] = [join(box.root, "calls"), join(box.root, "gate")];
  const git = box.write(
    join(box.root, "bin/git"),
    `#!/bin/sh\necho "$*" >> ${calls}\nuntil [ -e ${gate} ]; do sleep 0.1; done\necho " M file"\n`,
  );
  execFileSync("chmod", ["+x", git]);
  box.env.PATH = `${join(box.root, "bin")}:${box.env.PATH}`;

  const lines = await Promise.all([1, 2, 3, 4].map(() => line(["--segments=project,dirty"])));
  expect(lines).toEqual(["shop", "shop", "shop", "shop"]);
  box.write(gate, "");
  await refreshed();
  expect(readFileSync(calls, "utf8").match(/^--no-optional-locks .* status /gm)).toHaveLength(1);
  expect(await line(["--segments=project,dirty"])).toBe("shop │ 1 dirty");
});

test("a corrupt cache is made again", async () => {
  const box = sandbox();
  const { line, dir, refreshed } = scene(box);
  box.write("new.txt", "");
  box.write(join(dir, "statusline.json"), '{"version":1,"fac');
  expect(await line(["--segments=project,dirty"])).toBe("shop");
  await refreshed();
  expect(await line(["--segments=project,dirty"])).toBe("shop │ 1 dirty");
});

describe("beside the user's own", () => {
  const beside = (command, segments = "project") => [
    ...["--beside-base64url", Buffer.from(command).toString("base64url")],
    ...["--segments", segments],
  ];

  test("theirs gets the same payload, and stands above ours", async () => {
    const { line, payload } = scene(sandbox());
    expect(await line(beside(`cat; printf '\\n%s\\n' "it's é"`))).toBe(`${payload()}\nit's é\nshop`);
  });

  test("each survives the other's failure", async () => {
    const box = sandbox();
    const { line } = scene(box);
    expect(await line(beside("no-such-command"))).toBe("shop");
    expect(loggedErrors(box)).toContain("Your own statusline exited with 127");
    expect(await line(beside("yes"))).toBe("shop");
    expect(await line(beside("echo mine"), { stdin: "[]" })).toBe(
      "mine\ncontext-guardian: stdin does not hold a statusline payload",
    );
  });

  test("one that hangs is ended with its children, and what it printed is kept", async () => {
    const box = sandbox();
    const pid = join(box.root, "pid");
    expect(await scene(box).line(beside(`echo mine; sleep 200 & echo $! > ${pid}; wait`))).toBe("mine\nshop");
    const state = () => spawnSync("ps", ["-o", "stat=", "-p", readFileSync(pid, "utf8").trim()]).stdout;
    await until("its child to end", () => /^\s*(Z|$)/.test(state().toString()));
  });
});
