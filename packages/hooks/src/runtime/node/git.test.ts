import { execFileSync } from "node:child_process";
import { existsSync, rmSync, statSync } from "node:fs";
import { expect, test } from "vitest";
import { machine } from "../../hosts/claude-code/fixtures/session.ts";
import { join } from "../path.ts";
import { gitState } from "./git.ts";

test("reads the branch and the changes, runs no command of the repository's, and leaves its index alone", async () => {
  const { project, write, env } = machine();
  const git = (...args) =>
    execFileSync("git", args, { cwd: project, env: { ...env, PATH: process.env.PATH } });
  rmSync(join(project, ".git"), { recursive: true });
  git("init", "--quiet", "--initial-branch=main");
  write("cart.js", "one");
  git("add", "cart.js");
  write(".gitattributes", "* filter=theirs");
  write("cart.js", "two");
  git("config", "filter.theirs.clean", "touch ran; cat");
  git("config", "filter.theirs.required", "true");
  git("config", "core.fsmonitor", "touch ran");
  const index = () => statSync(join(project, ".git/index")).mtimeMs;
  const before = index();

  expect(await gitState(project)).toEqual({
    branch: "main",
    changed: 2,
    changes: ["AM cart.js", "?? .gitattributes"],
  });
  expect([existsSync(join(project, "ran")), index()]).toEqual([false, before]);
});
