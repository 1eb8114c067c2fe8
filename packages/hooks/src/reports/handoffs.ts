import {
  asResumePrompt,
  oneLine,
  openCheckpoint,
  RESUME_OPENING,
  renderRecord,
} from "@context-guardian/core/internal";
import { nextStepOf } from "@context-guardian/core/internal/workflow";
import { takeCheckpoint } from "../chores/checkpoint.ts";
import { workRecord } from "../chores/restore.ts";
import { isLive, type ListedSession, sessionsOf } from "../chores/sessions.ts";
import { lookForSave } from "../guard/advance.ts";
import { contextOf, type Guarded } from "../guard/context.ts";
import { join } from "../path.ts";
import { writeAtomically } from "../state/files.ts";
import { safeName } from "../state/paths.ts";
import type { System } from "../system.ts";

/** Earlier work that can be resumed. */
export interface Resumable extends ListedSession {
  live: boolean;
  waiting: boolean;
  savedAt: number | undefined;
  /** The start of its first prompt. */
  task: string;
}

/** What `resume --json` prints for a session. */
export interface Continuation {
  session: string;
  savedAt: string | null;
  nextAction: string | null;
  filesToRead: string[];
  prompt: string;
}

/** Fits one argument of a command line, on Windows too. */
const MAX_PROMPT = 30_000;
const MAX_FILES = 20;

/** The worktree's sessions that have a handoff or a prompt, latest first. */
export async function resumables(system: System, project: string): Promise<Resumable[]> {
  const found: Resumable[] = [];
  for (const session of await sessionsOf(system, project)) {
    try {
      const guarded = await contextOf(system, session);
      const live = isLive(system, session);
      // A session that died had no chance to note its last handoff and prompts.
      if (!session.ended && !live) await lookForSave(guarded, session.activeAt);
      const stored = openCheckpoint(await guarded.store.read(guarded.key, "checkpoint"));
      const { prompts } = stored.prompts.length || session.ended ? stored : await takeCheckpoint(guarded);
      const task = prompts.find(({ cleared }) => !cleared)?.text;
      const savedAt = guarded.snapshot.memory.lastSave?.at;
      if (task || savedAt)
        found.push({
          ...session,
          live,
          waiting: isWaiting(guarded, live),
          savedAt,
          task: oneLine(task ?? "", 70),
        });
    } catch (error) {
      await system.log(error);
    }
  }
  return found;
}

/** The latest work that waits to be resumed, else the latest that is over, else the latest handoff. */
export function likeliest(candidates: Resumable[]): Resumable | undefined {
  return (
    candidates.find(({ waiting }) => waiting) ??
    candidates.find(({ live }) => !live) ??
    candidates.find(({ savedAt }) => savedAt)
  );
}

/** A session that is known to run keeps its handoff to itself, unless the user asked for that handoff. */
function isWaiting({ session, snapshot }: Guarded, live: boolean): boolean {
  const { lastSave, requested } = snapshot.memory;
  if (session.resumed) return false;
  if (live) return !!lastSave && (requested || !session.pid);
  return !!lastSave || !session.ended || session.ended.reason === "clear";
}

/** A self-contained prompt that goes on with a session's work, here or on another machine. */
export async function continuationOf(earlier: Guarded): Promise<Continuation> {
  const { system, session } = earlier;
  await lookForSave(earlier);
  const record = await workRecord(earlier, await takeCheckpoint(earlier));
  const { workflow, edited } = record.checkpoint;
  const wholeText = join(earlier.dir, "record.md");
  await writeAtomically(system, wholeText, renderRecord(RESUME_OPENING, record));
  const files = [...(workflow ? [workflow.path] : []), ...edited.map(({ path }) => path).reverse()];
  return {
    session: session.id,
    savedAt: record.save && new Date(record.save.at).toISOString(),
    nextAction: nextStepOf(record.handoff ?? "") ?? null,
    filesToRead: [...new Set(files)].slice(0, MAX_FILES),
    prompt: asResumePrompt(
      safeName(session.id),
      renderRecord(RESUME_OPENING, record, { room: MAX_PROMPT, wholeText }),
    ),
  };
}
