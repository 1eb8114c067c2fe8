// Moves an unfinished task's changes to a branch of their own, and back again.
import { rmSync } from "node:fs";
import { resolve } from "node:path";
import type { Hold, SavedBranch } from "../ledger.ts";
import { nameFiles, type Repository, within } from "./repository.ts";

/** Going back can uncover files that only the task's own .gitignore had hidden. They take another round. */
const MAX_ROUNDS = 3;
/** Starts the subject of the commit that holds what a task had not committed. */
const UNFINISHED = "Unfinished: ";

export async function newBranchName(repository: Repository, title: string): Promise<string> {
  const words = title.toLowerCase().match(/[\p{L}\p{N}]{1,30}/gu) ?? ["task"];
  // No branch can be inside another one's name.
  const separator = (await repository.idOf("refs/heads/unfinished")) ? "-" : "/";
  const stem = `unfinished${separator}${[...words.slice(0, 6).join("-")].slice(0, 50).join("")}`;
  for (let number = 1; ; number++) {
    const name = number > 1 ? `${stem}-${number}` : stem;
    if (!(await repository.idOf(`refs/heads/${name}`))) return name;
  }
}

/**
 * Commits the worktree to a branch, and only then takes it back to where the task began. No hook runs, since
 * none may refuse to keep the work. It can be called again after being cut off anywhere.
 * @param spared Files that are neither taken nor touched.
 * @param onSaved Is told of the branch's new commit before any file is changed.
 */
export async function moveToBranch(
  repository: Repository,
  hold: Hold,
  {
    branchName,
    spared,
    onSaved,
  }: { branchName(): Promise<string>; spared: string[]; onSaved(commit: string): void },
): Promise<void> {
  const { start } = hold;
  const startTree = await repository.idOf(`${start.commit}^{tree}`);
  for (let round = 0; round < MAX_ROUNDS; round++) {
    await repository.git(["add", "--all"]);
    // Going back would overwrite a file that the task has untracked and ignored.
    const removed = await repository.list(
      "diff-index",
      "--cached",
      "-z",
      "--name-only",
      "--diff-filter=D",
      start.commit,
    );
    const inTheWay = (await repository.untrackedIn(removed)).map((path) => `${path}\0`).join("");
    if (inTheWay) await repository.git(["update-index", "--add", "-z", "--stdin"], { input: inTheWay });
    const input = spared.map((path) => `:(literal)${path}\0`).join("");
    if (input)
      await repository.git(["reset", "-q", start.commit, "--pathspec-from-file=-", "--pathspec-file-nul"], {
        input,
      });
    const tree = await repository.git(["write-tree"]);
    // The agent may have committed on this branch, and then gone to another.
    const heads = hold.saved
      ? []
      : [await repository.idOf("HEAD"), await repository.idOf(start.ref ?? "HEAD")];
    if (tree === startTree && heads.every((head) => head === start.commit)) break;

    const ref = `refs/heads/${await branchName()}`;
    const first = hold.saved ? await repository.idOf(`${hold.saved}^`) : heads[0];
    const parents = new Set([first ?? start.commit]);
    for (const other of [...heads, start.commit, hold.saved, await repository.idOf(ref)]) {
      if (other && !(first && (await repository.isAncestor(other, first)))) parents.add(other);
    }
    const whole = hold.saved ? await combineTrees(repository, start.commit, hold.saved, tree) : tree;
    const commit = await repository.git(
      ["commit-tree", "--no-gpg-sign", whole, ...[...parents].flatMap((parent) => ["-p", parent])],
      { input: `${UNFINISHED}${hold.title}\n` },
    );
    await repository.git(["update-ref", ref, commit]);
    onSaved(commit);
    // Unlike `reset --hard`, this refuses to overwrite a file that has changed since it was saved.
    await repository.git(["read-tree", "-m", "-u", tree, start.commit]);
  }
  const operation = await repository.unfinishedOperation();
  if (operation) await repository.git([operation, "--quit"]);
  await repository.moveTo(start);
}

/** Both trees' changes. If they clash it is the second, and the first stays in the branch's history. */
async function combineTrees(
  repository: Repository,
  base: string,
  first: string,
  second: string,
): Promise<string> {
  const index = resolve(
    repository.root,
    await repository.git(["rev-parse", "--git-path", "context-guardian-index"]),
  );
  const env = { ...process.env, GIT_INDEX_FILE: index };
  rmSync(index, { force: true });
  await repository.git(["read-tree", "-i", "-m", "--aggressive", base, first, second], { env });
  const { passed, stdout } = await repository.attempt(["write-tree"], { env });
  rmSync(index, { force: true });
  return passed ? stdout : second;
}

export type Restored =
  /** `isWhole` means that the worktree and its history now hold all that the branch does. */
  { conflicts: string[]; isWhole: boolean } | { refusal: string };

/** Puts a branch's changes into a clean worktree: its commits as commits, and the rest uncommitted. */
export async function takeFromBranch(repository: Repository, { name, base }: SavedBranch): Promise<Restored> {
  const tip = `refs/heads/${name}`;
  await repository.git(["reset", "-q"]);
  // git overwrites an ignored file without a word, even for a commit that the next one undoes.
  const addedBy = (...args: string[]) =>
    repository.list(...args, "-z", "--name-only", "--no-renames", "--diff-filter=A");
  const inTheWay = await repository.untrackedIn(await addedBy("log", "--format=", `${base}..${tip}`));
  const clashing = within(await addedBy("diff-tree", "-r", base, tip), inTheWay);
  if (clashing.length)
    return { refusal: `They would overwrite files that git ignores: ${nameFiles(clashing)}` };
  // The user may have committed on the branch since, or rebased it.
  const endsWithOurs = (await repository.git(["log", "-1", "--format=%s", tip])).startsWith(UNFINISHED);
  const last = endsWithOurs ? `${tip}^` : tip;
  const commits = [last, `^${base}`, "^HEAD"];
  const canPick =
    (await repository.isAncestor(base, last)) &&
    (!(await repository.git(["rev-list", "-1", ...commits])) ||
      (!inTheWay.length &&
        (await repository.succeeds("cherry-pick", "--ff", "--keep-redundant-commits", ...commits))));
  if (canPick && !endsWithOurs) return { conflicts: [], isWhole: true };
  if (!canPick) await repository.succeeds("cherry-pick", "--abort");
  const { passed, said } = await repository.attempt(
    canPick ? ["cherry-pick", "--no-commit", "--mainline=1", tip] : ["merge", "--squash", "--ff", tip],
  );
  const conflicts = await repository.list("diff", "-z", "--name-only", "--diff-filter=U");
  await repository.git(["reset", "-q"]);
  return passed || conflicts.length ? { conflicts, isWhole: canPick && passed } : { refusal: said };
}
