import { execFileSync, spawnSync } from "node:child_process";
import { join } from "node:path";
import { expect, test } from "vitest";
import { bash, play, work } from "../rig/agent.ts";
import { claude, connectModel } from "../rig/claude.ts";
import { loggedErrors, sandbox } from "../rig/fixture.ts";
import { CLI, cli, until } from "../rig/process.ts";
import { HAS_TMUX, openClaude } from "../rig/terminal.ts";

const listed = async (box, args = [], options = {}) =>
  JSON.parse((await cli(box, ["sessions", "--json", ...args], options)).stdout);

test("a session that died in a worktree since removed is listed, and resumed from anywhere", async () => {
  const box = sandbox();
  const worktree = join(box.root, "shop-cart");
  const git = (...args) => execFileSync("git", args, { cwd: box.project, env: box.env, stdio: "ignore" });
  git("worktree", "add", worktree);
  const paste = `Add a discount.\n${"ERROR total is 0 at cart.js:12\n".repeat(1000)}`;
  const kill = async () => {
    // The host writes its transcript a moment after the step.
    const transcripts = join(box.home, ".claude/projects");
    await until(
      "the result in the transcript",
      () => spawnSync("grep", ["-rq", "tool_result", transcripts]).status === 0,
    );
    doomed.child.kill("SIGKILL");
    return work(31_000);
  };
  await connectModel(box, play([{ tokens: 30_000, tools: [bash("echo coupon code TULIP")] }, kill]));
  const doomed = claude(box, paste, { cwd: worktree });
  await doomed;
  git("worktree", "remove", "--force", worktree);

  const [row] = await listed(box);
  expect(row).toMatchObject({ state: "died", worktree, worktreeRemoved: true });
  expect(await listed(box, [], { cwd: box.home })).toEqual([]);
  expect(await listed(box, ["--all"], { cwd: box.home })).toEqual([row]);

  const resumed = await cli(box, ["resume", "--session", row.session.slice(0, 8)], { cwd: box.home });
  const recall = { name: "Skill", input: { skill: "context-guardian:recall", args: "coupon code" } };
  const { requests } = await connectModel(
    box,
    play([
      { tokens: 30_000, tools: [recall] },
      { tokens: 31_000, text: "STATUS: done" },
    ]),
  );
  await claude(box, resumed.stdout);
  expect(requests[1].latest).toContain("TULIP");
  expect(await listed(box)).toMatchObject([{ state: "done", contexts: 2, worktree: box.project }]);
  expect(await cli(box, ["resume"])).toMatchObject({ status: 1, stdout: "" });

  const history = (await cli(box, ["history"])).stdout;
  expect(history).toMatch(/Continued in a new session.*\nContext 2.*\n +Restored: conversation/);
  expect(history).toContain("Recalled at step 1: coupon code");
  expect(history).toMatch(/What took the room.*\n +context-guardian.*\n +Prompts and pastes/);
  expect(loggedErrors(box)).toBe("");
});

test.runIf(HAS_TMUX)("a permission prompt blocks a session until it is answered", async () => {
  const box = sandbox();
  box.write(".claude/settings.json", { permissions: { defaultMode: "default", ask: ["Bash(sh:*)"] } });
  box.write("migrate.sh", "until [ -e migrated ]; do sleep 0.1; done");
  await connectModel(box, play([{ tokens: 20_000, tools: [bash("sh migrate.sh")] }, { text: "Migrated." }]));
  const terminal = await openClaude(box);
  const shows = (row) => expect.poll(() => listed(box), { timeout: 30_000 }).toMatchObject([row]);

  await terminal.submit("Migrate the cart.");
  await shows({ state: "blocked", question: "Allow Bash? sh migrate.sh" });
  await terminal.confirm("Do you want to proceed?");
  await shows({ state: "running", question: null });
  box.write("migrated", "");
  await terminal.waitFor("Migrated.");
});

test.runIf(HAS_TMUX)("--watch follows an interactive session, with its question and its cost", async () => {
  const box = sandbox();
  const command = `node "${CLI}" statusline`;
  box.write(join(box.home, ".claude/settings.json"), { statusLine: { type: "command", command } });
  const options = ["Percent", "Amount"].map((label) => ({ label, description: label }));
  const questions = [{ question: "Percent or amount?", header: "Kind", multiSelect: false, options }];
  await connectModel(
    box,
    play([
      { tokens: 60_000, tools: [{ name: "AskUserQuestion", input: { questions } }] },
      { tokens: 61_000, text: "Added." },
      { tokens: 20_000, text: "Renamed." },
    ]),
  );
  const terminal = await openClaude(box);
  const { child } = cli(box, ["sessions", "--watch", "--json"]);
  let printed = "";
  child.stdout.on("data", (text) => {
    printed += text;
  });
  const latest = () => JSON.parse(printed.split("\n").at(-2) ?? "[]");

  await terminal.submit("Add a discount.");
  await until("the question", () => latest()[0]?.question === "Percent or amount?");
  await terminal.confirm("Type something else");
  await terminal.waitFor("Added.");
  await until("the cost of both responses", () => latest()[0].state === "running" && latest()[0].cost > 0.03);

  await terminal.submit("/clear");
  await terminal.submit("Rename the cart.");
  await until("the new task's cost", () => latest()[0].task === "Rename the cart." && latest()[0].cost);
  const [renamed, cleared] = latest();
  expect(cleared).toMatchObject({ task: "Add a discount.", state: "ended" });
  // The host's figure starts again at /clear.
  expect(renamed.cost).toBeLessThan(cleared.cost);
  expect(loggedErrors(box)).toBe("");
});
