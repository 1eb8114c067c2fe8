import { oneLine, printable } from "@context-guardian/core/internal";
import { isInside } from "@context-guardian/hooks/internal";
import { relative } from "pathe";
import type { Ending, GitResult } from "../events.ts";
import { namesFailure } from "../failure-lines.ts";
import type { Hold, Ledger, LedgerEntry, SavedBranch } from "../ledger.ts";
import { BRANCH_GONE, restoredNote } from "../prompts.ts";
import { moveToBranch, newBranchName, takeFromBranch } from "./branch.ts";
import { nameFiles, type Repository, within } from "./repository.ts";

/** `refusal` says why a task that was done could not be committed. */
export type Finished = GitResult & { refusal?: string };

/**
 * What `--commit` does around each task. A task holds the worktree from `begin` to `finish`, and each step is
 * in the ledger before it is taken, so that the next run can finish what a killed one began.
 */
export class Commits {
  readonly #repository: Repository;
  readonly #ledger: Ledger;
  /** It stops only a commit, whose hooks may take long. The next run then makes it. */
  readonly #signal: AbortSignal | undefined;
  /** The queue file, if it is in the worktree. The user edits it meanwhile, so it never goes to a task's branch. */
  readonly #queue: string[];

  constructor(repository: Repository, ledger: Ledger, queuePath: string | undefined, signal?: AbortSignal) {
    this.#signal = signal;
    this.#repository = repository;
    this.#ledger = ledger;
    this.#queue =
      queuePath && isInside(repository.root, queuePath) ? [relative(repository.root, queuePath)] : [];
  }

  async requireCleanTree(): Promise<void> {
    const operation = await this.#repository.unfinishedOperation();
    if (operation)
      throw new Error(`--commit needs a clean tree, but a git ${operation} is under way. Finish it first.`);
    const files = await this.#uncommitted();
    if (files.length)
      throw new Error(
        `--commit needs a clean tree. Commit, stash or ignore these first: ${nameFiles(files)}`,
      );
  }

  async begin(entry: LedgerEntry, title: string): Promise<void> {
    const start = await this.#repository.position();
    const status = await this.#repository.list(
      "status",
      "--porcelain=v1",
      "-z",
      "--no-renames",
      "-unormal",
      "--ignored=matching",
    );
    const ignored = status.flatMap((line) => (line.startsWith("!! ") ? line.slice(3) : []));
    entry.hold = { title, startedAt: Date.now(), start, seen: start, ignored };
    this.#ledger.save();
  }

  /** Gives a task its earlier changes back. The answer is what to tell the agent, or how the task ends. */
  async restore(entry: LedgerEntry): Promise<string | Ending | undefined> {
    const { branch, hold } = entry;
    if (!branch || !hold) return undefined;
    const tip = await this.#repository.idOf(`refs/heads/${branch.name}`);
    if (!tip || (await this.#repository.isAncestor(tip, "HEAD"))) {
      // The user has deleted the branch, or merged it.
      entry.branch = undefined;
      return tip ? undefined : BRANCH_GONE;
    }
    hold.isRestoring = true;
    this.#ledger.save();
    const restored = await takeFromBranch(this.#repository, branch);
    if ("refusal" in restored)
      return {
        outcome: "blocked",
        reason: `Its changes on ${branch.name} could not be put back: ${restored.refusal}`,
      };
    Object.assign(hold, {
      isRestoring: undefined,
      conflicts: restored.conflicts,
      seen: await this.#repository.position(),
    });
    branch.restored = restored.isWhole ? tip : undefined;
    this.#ledger.save();
    return restoredNote(restored.conflicts);
  }

  /** Keeps track of the agent's commits, to tell them from any that the user makes after a run was killed. */
  async notePosition({ hold }: LedgerEntry): Promise<void> {
    const now = await this.#repository.position();
    if (!hold || (now.commit === hold.seen.commit && now.ref === hold.seen.ref)) return;
    hold.seen = now;
    this.#ledger.save();
  }

  async noteEnd(entry: LedgerEntry, lastMessage: string | null): Promise<void> {
    await this.notePosition(entry);
    const words = printable(lastMessage ?? "").replace(/[*_`]*STATUS[*_]*:[\s*_]*done\b[*_`.]*[ \t]*$/im, "");
    if (entry.hold) entry.hold.closingWords = words.trim();
  }

  /** Commits a task that is done, with its tick. Any other task's changes go to its branch. */
  async finish(entry: LedgerEntry, setTick: (done: boolean) => void): Promise<Finished> {
    const { hold } = entry;
    if (!hold) return { commit: null, branch: null };
    setTick(!!entry.done);
    const refusal = entry.done ? await this.#commit(hold) : undefined;
    if (refusal) {
      entry.done = undefined;
      this.#ledger.save();
      setTick(false);
    }
    const result = entry.done ? await this.#afterCommit(entry, hold) : await this.#setAside(entry, hold);
    entry.hold = undefined;
    this.#ledger.save();
    return { ...result, refusal };
  }

  /** Finishes what a killed run left, unless the user has taken the worktree elsewhere since. */
  async recover(entry: LedgerEntry, setTick: (done: boolean) => void): Promise<Finished> {
    const { hold } = entry;
    const now = await this.#repository.position();
    if (hold && !hold.saved && !hold.isRestoring) {
      const isOurs =
        entry.done &&
        (await this.#repository.idOf("HEAD^")) === hold.seen.commit &&
        (await this.#repository.git(["log", "-1", "--format=%B"])).includes(hold.title.trim());
      if (now.ref !== hold.seen.ref && now.ref !== hold.start.ref) entry.hold = undefined;
      // These commits may be the user's, so they stay where they are.
      else if (now.commit !== hold.seen.commit && !isOurs) hold.start = hold.seen = now;
    } else if (hold?.saved && now.commit !== hold.seen.commit && now.commit !== hold.start.commit) {
      entry.hold = undefined;
    }
    return this.finish(entry, setTick);
  }

  /** @returns Why it could not be done. */
  async #commit(hold: Hold): Promise<string | undefined> {
    const { title, startedAt = 0, start, seen, closingWords, ignored, conflicts = [] } = hold;
    const repository = this.#repository;
    const now = await repository.position();
    // A run was killed just after it had made this commit.
    if (now.commit !== seen.commit) return undefined;
    const operation = await repository.unfinishedOperation();
    if (operation) return `The agent said done in the middle of a git ${operation}.`;
    for (const kept of [start.commit, start.ref ?? "HEAD"]) {
      if ((await repository.idOf(kept)) && !(await repository.isAncestor(kept, "HEAD")))
        return "The agent rewrote or left behind commits of the branch that the run works on, so they were put back.";
    }
    const paths = conflicts.map((path) => `:(literal)${path}`);
    if (paths.length && (await repository.succeeds("grep", "-q", "--untracked", "^<<<<<<< ", "--", ...paths)))
      return `The agent said done, but conflict markers are left in one of: ${nameFiles(conflicts)}`;
    const exposed = within(
      ignored,
      await repository.list("ls-files", "-z", "--others", "--exclude-standard"),
    );
    if (exposed.length)
      return `The task has stopped git from ignoring files that were there before it. It must ignore them again, or add them with git: ${nameFiles(exposed)}`;
    // The agent may have worked on a branch of its own.
    if (now.ref !== start.ref) {
      const until = `--until=${new Date(startedAt - 1000).toISOString()}`;
      if (await repository.git(["rev-list", "-1", until, `${start.ref ?? start.commit}..HEAD`, "--"]))
        return `The agent said done on ${now.ref ?? "a detached HEAD"}, which has commits from before the task that the run's branch lacks.`;
      await repository.moveTo({ ref: start.ref, commit: now.commit });
    }

    const commit = async (...flags: string[]) => {
      await repository.git(["add", "--all"]);
      const args = ["commit", "--quiet", "--allow-empty", "--cleanup=whitespace", "--file=-", ...flags];
      return repository.attempt(args, {
        input: `${title}\n\n${closingWords ?? ""}\n`,
        finishes: false,
        signal: this.#signal,
      });
    };
    let result = await commit();
    // A hook that formats files leaves them changed, and may refuse the commit for that reason alone.
    if (!(await repository.succeeds("diff", "--quiet", "--ignore-submodules=dirty"))) {
      if (result.passed) await commit("--amend");
      else result = await commit();
    }
    if (result.passed) return undefined;
    const lines = result.said.split("\n");
    return `git refused the commit: ${(lines.some(namesFailure) ? lines.filter(namesFailure) : lines).slice(0, 20).join("\n")}`;
  }

  async #afterCommit({ branch }: LedgerEntry, { start }: Hold): Promise<GitResult> {
    const repository = this.#repository;
    const { commit: id } = await repository.position();
    const byAgent = await repository.git(["rev-list", "--reverse", `${start.commit}..${id}^`]);
    const changes = await repository.changesBetween(start.commit, id);
    // The branch goes only if it holds nothing but what the task was given back.
    const isSpent =
      branch?.restored && branch.restored === (await repository.idOf(`refs/heads/${branch.name}`));
    const isGone = isSpent && (await repository.succeeds("branch", "--delete", "--force", branch.name));
    return {
      commit: { id, agentCommits: byAgent.split("\n").filter(Boolean), changes },
      branch: branch && !isGone ? await this.#describe(branch) : null,
    };
  }

  async #setAside(entry: LedgerEntry, hold: Hold): Promise<GitResult> {
    const base = hold.start.commit;
    // Half of what was being put back must not take the place of the whole, so it gets a branch of its own.
    const owner = hold.isRestoring ? hold : entry;
    await moveToBranch(this.#repository, hold, {
      // What git ignored, such as .env, is not the task's to take, whatever it has done to .gitignore.
      spared: [...this.#queue, ...hold.ignored],
      branchName: async () => {
        owner.branch ??= { name: await newBranchName(this.#repository, hold.title), base };
        this.#ledger.save();
        return owner.branch.name;
      },
      onSaved: (commit) => {
        hold.saved = commit;
        if (owner.branch) owner.branch = { name: owner.branch.name, base };
        this.#ledger.save();
      },
    });
    const kept = (await this.#keptHalf(entry, hold)) ?? entry.branch;
    const branch = kept ? await this.#describe(kept) : null;
    const left = await this.#uncommitted();
    if (!left.length) return { commit: null, branch };
    entry.hold = undefined;
    this.#ledger.save();
    const saved = branch ? ` The rest is on the branch ${branch.name}.` : "";
    throw new Error(
      `"${oneLine(hold.title, 80)}" left changes that git cannot move to a branch: ${nameFiles(left)}.${saved}`,
    );
  }

  /** The branch with what was half put back, unless it has nothing that the task's own branch lacks. Then it goes. */
  async #keptHalf({ branch }: LedgerEntry, { branch: half }: Hold): Promise<SavedBranch | undefined> {
    if (!half || !branch) return half;
    const ref = `refs/heads/${half.name}`;
    if (!(await this.#repository.idOf(ref))) return undefined;
    const pathsOf = async (from: string) =>
      (await this.#repository.changesBetween(from, ref)).map(({ path }) => path);
    const differing = new Set(await pathsOf(`refs/heads/${branch.name}`));
    if ((await pathsOf(half.base)).some((path) => differing.has(path))) return half;
    await this.#repository.git(["update-ref", "-d", ref]);
    return undefined;
  }

  async #describe({ name, base }: SavedBranch): Promise<GitResult["branch"]> {
    const tip = await this.#repository.idOf(`refs/heads/${name}`);
    return tip ? { name, changes: await this.#repository.changesBetween(base, tip) } : null;
  }

  async #uncommitted(): Promise<string[]> {
    return (await this.#repository.uncommitted()).filter((path) => !this.#queue.includes(path));
  }
}
