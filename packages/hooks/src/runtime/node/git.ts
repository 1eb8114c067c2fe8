import type { GitState } from "@context-guardian/core/internal";

const DEADLINE = 3000;
const MAX_CHANGES = 200;

/** Runs git with a deadline and without `index.lock`. Undefined outside a repository, without git, or if too slow. */
export async function git(
  cwd: string,
  args: string[],
  timeout: number = DEADLINE,
): Promise<string | undefined> {
  // A `.git/config` that came in an archive could have git run a file-system monitor, or its own filters.
  const listed = await run(
    cwd,
    ["config", "--show-scope", "--name-only", "--get-regexp", "^filter\\."],
    timeout,
  );
  const filters = listed?.match(/(?<=^(?:local|worktree)\t).+/gm) ?? [];
  // `-c` cannot override a key with "=" in it.
  if (filters.some((key) => key.includes("="))) return undefined;
  const blanked = ["core.fsmonitor", ...filters].flatMap((key) => ["-c", `${key}=`]);
  return run(
    cwd,
    [...blanked, "-c", "core.quotePath=false", "-c", "diff.ignoreSubmodules=dirty", ...args],
    timeout,
  );
}

async function run(cwd: string, args: string[], timeout: number): Promise<string | undefined> {
  const { resultOfProgram } = await import("./programs.ts");
  // Not started in `cwd`, since Windows would look there first for a program called git.
  const options = { cwd: import.meta.dirname, timeout };
  const result = await resultOfProgram("git", ["--no-optional-locks", "-C", cwd, ...args], options);
  return result.succeeded ? result.stdout : undefined;
}

export async function gitState(cwd: string): Promise<GitState | undefined> {
  const output = await git(cwd, ["status", "--porcelain=v1", "--branch", "--no-ahead-behind"]);
  if (!output) return undefined;
  const [heading = "", ...changes] = output.trimEnd().split("\n");
  const branch = heading.replace(/^## (No commits yet on )?|\.\.\..*/g, "");
  return { branch, changed: changes.length, changes: changes.slice(0, MAX_CHANGES) };
}
