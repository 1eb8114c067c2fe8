import { execFileSync } from "node:child_process";
import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { bash, handoff, play, playUntilUp, save, work, write } from "../rig/agent.ts";
import { claude, connectModel } from "../rig/claude.ts";
import { codex, connectCodex } from "../rig/codex.ts";
import { loggedErrors, sandbox } from "../rig/fixture.ts";
import { connectGemini } from "../rig/gemini.ts";
import { connectOpencode, opencode } from "../rig/opencode.ts";
import { connectPi, pi } from "../rig/pi.ts";
import { cli } from "../rig/process.ts";
import { HAS_TMUX, openTerminal } from "../rig/terminal.ts";
import { install, TASK } from "./journey.ts";

const HOSTS = [
  { name: "claude-code", connect: connectModel, run: claude },
  { name: "codex", connect: connectCodex, run: codex },
  { name: "gemini", connect: connectGemini, run: HAS_TMUX && geminiInTerminal },
  { name: "opencode", connect: connectOpencode, run: opencode },
  { name: "pi", connect: connectPi, run: pi },
];

/** A headless Gemini CLI leaves no trace of an API error. */
async function geminiInTerminal(box, prompt, { cwd }) {
  const terminal = openTerminal({ ...box, project: cwd }, ["gemini", "--model=gemini-2.5-pro", "--yolo"]);
  await terminal.waitFor("Type your message");
  await terminal.submit(prompt);
  await terminal.waitFor("credit is used up");
}

const git = (box, ...args) => execFileSync("git", args, { cwd: box.project, env: box.env, stdio: "ignore" });

test.each(HOSTS.filter(({ run }) => run))(
  "on $name, a repository's pin opens a session in another worktree, and an API error leaves the task to resume",
  async ({ name, connect, run }) => {
    const box = sandbox();
    const error = { status: 400, type: "invalid_request_error", message: "Your credit is used up." };
    const model = await connect(box, play([work(9000), ...Array(9).fill({ error })]));
    if (name !== "claude-code") await install(box, name);
    expect((await cli(box, ["pin", "--project", "Prices are in cents."])).stdout).toContain("Pinned");

    const cwd = join(box.root, "next day");
    git(box, "worktree", "add", "-b", "next", cwd);
    await run(box, TASK, { cwd });
    for (const { text } of model.requests.filter(({ kind }) => kind === "main"))
      expect(text.split("Prices are in cents.")).toHaveLength(2);

    expect((await cli(box, ["sessions"], { cwd })).stdout).toMatch(/stopped.*(credit|Credit)/s);
    const { stdout, stderr } = await cli(box, ["resume"], { cwd });
    expect(stderr).toMatch(/Resuming .*Add a discount/);
    expect(stdout).toContain(TASK);
    expect(loggedErrors(box)).toBe("");
  },
);

test("a task is exported from Claude Code, imported under another home and path, and goes on in Codex", async () => {
  const [here, there] = [sandbox(), sandbox()];
  await connectModel(
    here,
    play([
      { tokens: 9000, tools: [bash("echo The coupon service answers on port $((7000 + 311))")] },
      { tokens: 145_000, tools: [write(join(here.project, "cart.js"), "// cart")] },
      save(145_500, handoff("MOVED")),
    ]),
  );
  await claude(here, TASK, { args: ["--allowedTools", "Bash,Write"] });
  await cli(here, ["pin", "Prices are in cents."]);
  const file = join(there.root, "task.json");
  const exported = await cli(here, ["export", "--output", file]);
  expect(exported.stdout).toMatch(/1 prompt, 1 pin, 1 handoff/);
  expect(exported.stderr).toMatch(/Not committed.*not pushed/s);
  expect(readFileSync(file, "utf8")).not.toContain(here.project);

  rmSync(there.project, { recursive: true });
  git(here, "clone", ".", there.project);
  await here.dispose();
  expect((await cli(there, ["import", file])).stdout).toMatch(/^Imported as .*\nTo go on/);

  const search = { name: "mcp__context_guardian.recall", input: { query: "coupon port" } };
  const model = await connectCodex(there, playUntilUp([{ tokens: 9000, tools: [search] }]));
  await install(there, "codex");
  await codex(there, (await cli(there, ["resume"])).stdout);
  expect(model.requests[0].latest).toMatch(/imported.*Prices are in cents.*Handoff MOVED.*cart\.js/s);
  expect(model.requests.at(-1).latest).toContain("on port 7311");
  expect(loggedErrors(there)).toBe("");
});
