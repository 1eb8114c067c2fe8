import { existsSync } from "node:fs";
import { oneLine } from "@context-guardian/core/internal";
import { dirname, resolve } from "pathe";
import type { FileChange } from "../events.ts";
import { type GroupOptions, runGroup } from "../process-group.ts";

/** Where HEAD is. `ref` is null when it is detached. */
export interface Position {
  ref: string | null;
  commit: string;
}

type Options = Partial<Pick<GroupOptions, "input" | "env" | "finishes" | "signal">>;

/** git in one worktree, with the user's own settings, filters and hooks. */
export class Repository {
  readonly root: string;
  readonly #timeoutSeconds: number;

  constructor(root: string, timeoutSeconds: number) {
    this.root = root;
    this.#timeoutSeconds = timeoutSeconds;
  }

  /** `said` is all that git and its hooks printed. */
  async attempt(
    args: string[],
    options: Options = {},
  ): Promise<{ passed: boolean; stdout: string; said: string }> {
    let [stdout, said] = ["", ""];
    const { passed, status } = await runGroup(
      "git",
      ["-C", this.root, ...args],
      // Not started in the worktree, since Windows would look there first for a program called git.
      { cwd: import.meta.dirname, timeoutSeconds: this.#timeoutSeconds, finishes: true, ...options },
      (text, stream) => {
        said += text;
        if (stream === "stdout") stdout += text;
      },
    );
    return { passed, stdout: stdout.replace(/\n$/, ""), said: said.trim() || status };
  }

  async git(args: string[], options?: Options): Promise<string> {
    const { passed, stdout, said } = await this.attempt(args, options);
    if (!passed) throw new Error(`git ${args[0]} failed: ${said}`);
    return stdout;
  }

  async succeeds(...args: string[]): Promise<boolean> {
    return (await this.attempt(args)).passed;
  }

  /** For a command that has been given `-z`. */
  async list(...args: string[]): Promise<string[]> {
    return (await this.git(args)).split("\0").filter(Boolean);
  }

  /** The id of a commit or a tree, if there is such a one. */
  async idOf(name: string): Promise<string | undefined> {
    return (await this.attempt(["rev-parse", "--quiet", "--verify", name])).stdout || undefined;
  }

  isAncestor(commit: string, of: string): Promise<boolean> {
    return this.succeeds("merge-base", "--is-ancestor", commit, of);
  }

  async position(): Promise<Position> {
    const { passed, stdout } = await this.attempt(["rev-parse", "HEAD", "--symbolic-full-name", "HEAD"]);
    const [commit = "", ref = "HEAD"] = passed ? stdout.split("\n") : [];
    return { ref: ref === "HEAD" ? null : ref, commit };
  }

  /** Moves a branch, and HEAD to that branch. The index and the files stay as they are. */
  async moveTo({ ref, commit }: Position): Promise<void> {
    await this.git(["update-ref", "--no-deref", "-m", "context-guardian run", ref ?? "HEAD", commit]);
    if (ref) await this.git(["symbolic-ref", "HEAD", ref]);
  }

  /** The files that differ from HEAD, new ones included. */
  async uncommitted(): Promise<string[]> {
    const flags = ["--porcelain=v1", "-z", "--no-renames", "--untracked-files=all"];
    return (await this.list("--no-optional-locks", "status", ...flags)).map((entry) => entry.slice(3));
  }

  /** The files in or at `paths` that are not in the index, ignored ones included. */
  async untrackedIn(paths: string[]): Promise<string[]> {
    return paths.length ? within(paths, await this.list("ls-files", "-z", "--others")) : [];
  }

  async changesBetween(from: string, to: string): Promise<FileChange[]> {
    const entries = await this.list("diff-tree", "-r", "-z", "--numstat", from, to);
    return entries.map((entry) => {
      const [added, removed, ...path] = entry.split("\t");
      // A binary file has "-" for each.
      const count = (lines: string | undefined) => (lines === "-" ? null : Number(lines));
      return { path: path.join("\t"), added: count(added), removed: count(removed) };
    });
  }

  /** The merge, rebase or the like that is under way, if one is. */
  async unfinishedOperation(): Promise<string | undefined> {
    const files = Object.keys(OPERATIONS).flatMap((file) => ["--git-path", file]);
    const paths = (await this.git(["rev-parse", ...files])).split("\n");
    return Object.values(OPERATIONS).find((_, index) => existsSync(resolve(this.root, paths[index] ?? "")));
  }
}

/** What git keeps in its folder during each. */
const OPERATIONS = {
  "rebase-merge": "rebase",
  "rebase-apply/applying": "am",
  "rebase-apply": "rebase",
  MERGE_HEAD: "merge",
  REVERT_HEAD: "revert",
  CHERRY_PICK_HEAD: "cherry-pick",
  sequencer: "cherry-pick",
};

/** Those of `files` that are one of `paths`, or inside one. */
export function within(paths: string[], files: string[]): string[] {
  const known = new Set(paths.map((path) => path.replace(/\/$/, "")));
  const isKnown = (path: string): boolean =>
    known.has(path) || (path.includes("/") && isKnown(dirname(path)));
  return files.filter(isKnown);
}

export function nameFiles(files: string[]): string {
  const more = files.length > 5 ? ` and ${files.length - 5} more` : "";
  return `${oneLine(files.slice(0, 5).join(", "), 500)}${more}`;
}

/** The worktree around this folder. It throws unless a commit can be made there. */
export async function openRepository(timeoutSeconds: number): Promise<Repository> {
  const top = await new Repository(process.cwd(), timeoutSeconds)
    .attempt(["rev-parse", "--show-toplevel"])
    .catch(() => Promise.reject(new Error("--commit needs git, which could not be started.")));
  if (!top.passed) throw new Error(`--commit needs a git repository: ${top.said}`);
  const repository = new Repository(top.stdout, timeoutSeconds);
  if (!(await repository.idOf("HEAD"))) throw new Error("--commit needs a first commit to go back to.");
  for (const who of ["GIT_AUTHOR_IDENT", "GIT_COMMITTER_IDENT"]) {
    if (!(await repository.succeeds("var", who)))
      throw new Error("--commit needs to know who you are. Set user.name and user.email with git config.");
  }
  return repository;
}
