import { existsSync, readFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { expect, test } from "vitest";
import { bash, play, write } from "../rig/agent.ts";
import { CLAUDE_DIR, claudeArgs, connectModel } from "../rig/claude.ts";
import { connectCodex, trustHooks } from "../rig/codex.ts";
import { loggedErrors, sandbox } from "../rig/fixture.ts";
import { cli } from "../rig/process.ts";
import { eventsOf } from "../rig/run.ts";

const calls = (...tools) => ({ tokens: 20_000, tools });
const DONE = { tokens: 20_000, text: "STATUS: done" };
const CLAUDE_ARGS = claudeArgs({ plugin: null });
const CODEX_ARGS = ["--sandbox", "workspace-write"];

async function withBothHosts(onClaude, onCodex) {
  const box = sandbox();
  const [claude, codex] = [await connectModel(box, play(onClaude)), await connectCodex(box, play(onCodex))];
  // Only a subscription has a usage limit.
  delete box.env.ANTHROPIC_API_KEY;
  Object.assign(box.env, { CLAUDE_CODE_OAUTH_TOKEN: "dummy", PATH: CLAUDE_DIR + delimiter + box.env.PATH });
  await cli(box, ["install", "--host", "codex", "--yes"]);
  await trustHooks(box);
  return { box, claude, codex };
}

test("a task meets Claude Code's usage limit, and is finished and checked in Codex, as is the next", async () => {
  const { box, claude, codex } = await withBothHosts(
    [{ ...calls(bash("echo primer > door.txt")), text: "The primer must be grey." }, { limitedFor: 3600 }],
    [DONE, calls(bash("echo red > paint.txt")), DONE, DONE],
  );
  box.write("TASKS.md", "- [ ] Paint the door\n- [ ] Paint the gate\n");
  const args = ["--queue", "TASKS.md", "--check", "test -e paint.txt", "--fallback", "codex"];
  const { status, stdout } = await cli(box, ["run", ...args, "--", ...CLAUDE_ARGS, "--", ...CODEX_ARGS]);

  expect(stdout).toMatch(
    /Claude Code, until its usage limit: 1 context, \$0\.01.*\n +edited door.txt\n +Codex: 1 context, no cost.*\n +edited paint.txt\n/,
  );
  expect(stdout).toContain("passed after 1 failure");
  expect(claude.requests).toHaveLength(2);
  expect(codex.requests[0].text).toMatch(/This is a record.*Paint the door.*The primer must be grey/s);
  expect(codex.requests[1].latest).toContain("the user's check failed");
  expect(codex.requests[3].text).not.toContain("door");
  expect(readFileSync(join(box.project, "TASKS.md"), "utf8")).not.toContain("[ ]");
  expect(status).toBe(0);
  expect(loggedErrors(box)).toBe("");
});

test("a fallback that is given no permissions has none, and its word that it is done does not count", async () => {
  const { box } = await withBothHosts([{ limitedFor: 3600 }], [calls(write("door.txt", "red")), DONE]);
  const { status, stdout } = await cli(box, [
    "run",
    "Paint the door",
    "--fallback",
    "codex",
    "--",
    ...CLAUDE_ARGS,
  ]);
  expect(stdout).toMatch(
    /denied permission to edit door.txt. See --sandbox.*\n +Denied +apply_patch: door.txt/,
  );
  expect(existsSync(join(box.project, "door.txt"))).toBe(false);
  expect(status).toBe(2);
});

test("when both are at their limit, the work goes on in the one that is free first", async () => {
  const { box, claude } = await withBothHosts(
    [{ limitedFor: 8 }, DONE],
    [{ ...calls(bash("echo primer")), text: "The primer must be grey." }, { limitedFor: 3 * 86_400 }],
  );
  const args = ["Paint the door", "--json", "--host", "codex", "--fallback", "claude-code"];
  const { status, stdout } = await cli(box, ["run", ...args, "--", ...CODEX_ARGS, "--", ...CLAUDE_ARGS]);
  expect(eventsOf(stdout, "context").map(({ host }) => host)).toEqual(["codex", "claude-code"]);
  expect(eventsOf(stdout, "wait")).toHaveLength(1);
  expect(claude.requests[1].text).toMatch(/Paint the door.*The primer must be grey/s);
  expect(status).toBe(0);
});
