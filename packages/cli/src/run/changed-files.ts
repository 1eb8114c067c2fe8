import { git } from "@context-guardian/hooks/internal";
import { join } from "pathe";
import { modifiedAt } from "./tool-calls.ts";

const GIT_DEADLINE = 20_000;

/**
 * Notes how the worktree stands. The function that it returns lists the files that git has seen change since,
 * committed or not. That finds what shell commands wrote, which no tool call names.
 */
export async function watchChangedFiles(project: string): Promise<() => Promise<string[]>> {
  const entriesOf = async (...args: string[]) =>
    ((await git(project, args, GIT_DEADLINE)) ?? "").split("\0").filter(Boolean);
  const uncommitted = async () =>
    (await entriesOf("status", "--porcelain=v1", "-z", "--no-renames", "--untracked-files=all")).map(
      (entry) => join(project, entry.slice(3)),
    );
  const commit = (await entriesOf("rev-parse", "HEAD"))[0]?.trim();
  const before = new Map((await uncommitted()).map((file) => [file, modifiedAt(file)]));

  return async () => {
    const committed = commit ? await entriesOf("diff-tree", "-r", "-z", "--name-only", commit, "HEAD") : [];
    const candidates = [
      ...before.keys(),
      ...(await uncommitted()),
      ...committed.map((name) => join(project, name)),
    ];
    return candidates.filter((file) => before.get(file) !== modifiedAt(file));
  };
}
