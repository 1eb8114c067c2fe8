// `export` and `import`: a task's way to another machine.

import type { TaskFile } from "@context-guardian/core/internal";
import {
  importedLines,
  MAX_TASK_FILE,
  oneLine,
  parseTaskFile,
  plural,
  sha256Of,
  snapshotWithHandoff,
  taskFileOf,
} from "@context-guardian/core/internal";
import { journalOf, readJournal } from "../pipeline/journal.ts";
import { shortId } from "../pipeline/offer.ts";
import { checkForNewHandoff } from "../pipeline/send-event.ts";
import { git, gitState } from "../runtime/node/git.ts";
import { resolve } from "../runtime/path.ts";
import { findRepository } from "../runtime/project.ts";
import type { System } from "../runtime/system.ts";
import type { AgentContext, Host } from "../state/context.ts";
import type { Session } from "../state/session.ts";
import { IMPORTED, readSession, updateSession } from "../state/session.ts";
import { loadSessionContext } from "./find-context.ts";

export interface Exported {
  text: string;
  /** What is in it, and what the other machine will lack. */
  contents: string;
  warnings: string[];
}

export async function exportTask(context: AgentContext): Promise<Exported> {
  const { system, session } = context;
  await checkForNewHandoff(context);
  const journal = await readJournal(context);
  if (!journal.head.task && !journal.handoff)
    throw new Error(`Session ${shortId(session.id)} has nothing to export yet.`);
  const earlier = await Promise.all(journal.head.lasting.continues.map((id) => readSession(system, id)));
  const worktrees = [session, ...earlier].flatMap((each) =>
    [each?.project ?? [], each?.worktree ?? []].flat(),
  );

  const worktree = session.worktree ?? session.project;
  const [state, commit, remotes] = await Promise.all([
    gitState(worktree),
    git(worktree, ["rev-parse", "--verify", "--quiet", "HEAD"]),
    git(worktree, ["branch", "--remotes", "--contains", "HEAD"]),
  ]);
  const at = state && commit ? { branch: state.branch, commit: commit.trim() } : null;
  const file = await taskFileOf(journal, [...new Set(worktrees)], at);
  const text = JSON.stringify(file);
  if (Buffer.byteLength(text) > MAX_TASK_FILE) throw new Error("The task is over the limit of 64 MB.");
  const edits = (lines: Array<{ kind: string }>) => lines.filter(({ kind }) => kind === "edit").length;
  const outside = edits(journal.entries) - edits(file.lines);
  return {
    text,
    contents: describe(file),
    warnings: [
      ...journal.gaps,
      ...(outside ? [`Left out: ${plural(outside, "edit")} of files outside the repository.`] : []),
      ...(at ? [] : ["It names no commit, since its folder is gone or has none. The file holds no code."]),
      ...(state?.changed
        ? [`Not committed, so not on the other machine: ${plural(state.changed, "changed file")}.`]
        : []),
      ...(at && !remotes?.trim() ? [`Its commit is not pushed, so another clone will lack it.`] : []),
    ],
  };
}

/** Stores a task as a session of `project` that has ended. Returns what to tell the user. */
export async function importTask(
  system: System,
  hosts: Host[],
  project: string,
  path: string,
): Promise<string[]> {
  const found = await system.stat((await system.realPath(path)) ?? path);
  if (found?.kind !== "file") throw new Error(found ? "It is not a regular file." : "There is no such file.");
  if (found.size > MAX_TASK_FILE) throw new Error("It is over the limit of 64 MB.");
  const file = parseTaskFile((await system.read(path)) ?? "");

  const repository = await findRepository(system, project);
  // The file has no say in where it is stored.
  const id = sha256Of(JSON.stringify([repository, file])).slice(0, 32);
  const isNew = !(await readSession(system, id));
  if (isNew) {
    const ended = { at: Date.now(), reason: IMPORTED };
    const session: Session = {
      version: 1,
      id,
      host: IMPORTED,
      project,
      repository,
      cwd: project,
      transcript: "",
      ended,
      limits: {},
    };
    await store(await loadSessionContext(system, hosts, session), file);
  }
  return [
    isNew
      ? `Imported as ${shortId(id)}: ${describe(file)}.`
      : `It was imported before, as ${shortId(id)}. Nothing was changed.`,
    ...(await remarksOnCommit(project, file.git)),
    `To go on with it, give your agent the output of \`context-guardian resume --session ${shortId(id)}\`.`,
  ];
}

/** The session is stored last, so an import that was cut short is simply made again. */
async function store(context: AgentContext, file: TaskFile): Promise<void> {
  const { system, session, store, key } = context;
  const lines = importedLines(file, (path) => resolve(session.project, path), Date.now());
  const journal = journalOf(context);
  await journal.remove();
  await journal.append(async () => lines);
  const { handoff, head } = await journal.read();
  const snapshot = handoff && snapshotWithHandoff(handoff.at, head.resets + 1 - handoff.context);
  if (snapshot) await store.swap(key, "snapshot", undefined, JSON.stringify(snapshot));
  await updateSession(system, session, {});
}

async function remarksOnCommit(project: string, at: TaskFile["git"]): Promise<string[]> {
  if (!at) return [];
  const succeeds = async (...args: string[]) => (await git(project, args)) !== undefined;
  if (await succeeds("merge-base", "--is-ancestor", at.commit, "HEAD")) return [];
  const commit = `the task's commit ${at.commit.slice(0, 12)}, of the branch ${JSON.stringify(oneLine(at.branch, 100))}`;
  return (await succeeds("cat-file", "-e", `${at.commit}^{commit}`))
    ? [`This worktree is not on ${commit}. Check it out first.`]
    : [`This clone lacks ${commit}. Fetch it, or have it pushed.`];
}

const NOUNS: Array<[kind: string, noun: string]> = [
  ["prompt", "prompt"],
  ["pin", "pin"],
  ["handoff", "handoff"],
  ["reply", "answer"],
  ["command", "command"],
  ["edit", "file edit"],
];

function describe({ lines, git: at }: TaskFile): string {
  const counts = NOUNS.map(([kind, noun]) => plural(lines.filter((line) => line.kind === kind).length, noun));
  return (
    counts.join(", ") +
    (at ? `, on ${JSON.stringify(oneLine(at.branch, 100))} at ${at.commit.slice(0, 12)}` : "")
  );
}
