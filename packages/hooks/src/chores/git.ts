import { execFile } from "node:child_process";
import type { Checkpoint } from "@context-guardian/core/internal";

const DEADLINE = 3000;
const MAX_CHANGES = 200;

/**
 * Runs git with a deadline, without taking `index.lock`, and without the one command that a repository's
 * config can have `status` run. Undefined outside a repository, without git, or when it is too slow.
 */
export function git(cwd: string, args: string[], timeout: number = DEADLINE): Promise<string | undefined> {
  const careful = [
    "--no-optional-locks",
    "-c",
    "core.fsmonitor=false",
    "-c",
    "core.quotePath=false",
    "-C",
    cwd,
  ];
  return new Promise((resolve) => {
    // Not started in `cwd`, since Windows would look there first for a program called git.
    const options = { cwd: import.meta.dirname, timeout, maxBuffer: 32 * 1024 * 1024, windowsHide: true };
    execFile("git", [...careful, ...args], options, (error, stdout) => resolve(error ? undefined : stdout));
  });
}

export async function gitState(cwd: string): Promise<Checkpoint["git"]> {
  const output = await git(cwd, ["status", "--porcelain=v1", "--branch", "--no-ahead-behind"]);
  if (!output) return null;
  const [heading = "", ...changes] = output.trimEnd().split("\n");
  const branch = heading.replace(/^## (No commits yet on )?|\.\.\..*/g, "");
  return { branch, changed: changes.length, changes: changes.slice(0, MAX_CHANGES) };
}
