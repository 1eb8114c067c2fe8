import {
  asResumePrompt,
  oneLine,
  openCheckpoint,
  RESUME_OPENING,
  renderRecord,
} from "@context-guardian/core/internal";
import { resumedRecordPath } from "../handoff/paths.ts";
import { takeCheckpoint, takeCheckpointIfPossible } from "../journal/checkpoint.ts";
import { workRecord } from "../journal/record.ts";
import { writeWholeRecord } from "../pipeline/restore.ts";
import { checkForNewHandoff } from "../pipeline/send-event.ts";
import type { System } from "../runtime/system.ts";
import type { AgentContext, Host } from "../sessions/context.ts";
import { sessionsOf } from "../sessions/list.ts";
import { isLive, type ListedSession } from "../sessions/liveness.ts";
import { safeName } from "../stores/paths.ts";
import { loadSessionContext } from "./find-context.ts";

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
export async function listResumable(system: System, hosts: Host[], project: string): Promise<Resumable[]> {
  const found: Resumable[] = [];
  for (const session of await sessionsOf(system, project)) {
    try {
      const context = await loadSessionContext(system, hosts, session);
      const live = isLive(system, session);
      // A session that died had no chance to note its last handoff and prompts.
      if (!session.ended && !live) await checkForNewHandoff(context, session.activeAt);
      const stored = openCheckpoint(await context.store.read(context.key, "checkpoint"));
      const { task } = stored.task || session.ended ? stored : await takeCheckpoint(context);
      const savedAt = context.snapshot.memory.lastSave?.at;
      if (task || savedAt)
        found.push({
          ...session,
          live,
          waiting: isWaiting(context, live),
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
export function pickDefault(candidates: Resumable[]): Resumable | undefined {
  return (
    candidates.find(({ waiting }) => waiting) ??
    candidates.find(({ live }) => !live) ??
    candidates.find(({ savedAt }) => savedAt)
  );
}

/** A session that is known to run keeps its handoff to itself, unless the user asked for that handoff. */
function isWaiting({ session, snapshot }: AgentContext, live: boolean): boolean {
  const { lastSave, requested } = snapshot.memory;
  if (session.resumed) return false;
  if (live) return !!lastSave && (requested || !session.pid);
  return !!lastSave || !session.ended || session.ended.reason === "clear";
}

/** A self-contained prompt that goes on with a session's work, here or on another machine. */
export async function continuationOf(earlier: AgentContext): Promise<Continuation> {
  const { session } = earlier;
  await checkForNewHandoff(earlier);
  const record = await workRecord(earlier, await takeCheckpointIfPossible(earlier));
  const { edited } = record.checkpoint;
  const workflow = record.workflowPosition && record.checkpoint.workflow;
  const wholeText = await writeWholeRecord(
    earlier,
    resumedRecordPath(earlier),
    renderRecord(RESUME_OPENING, record),
  );
  const files = [...(workflow ? [workflow.path] : []), ...edited.map(({ path }) => path).reverse()];
  return {
    session: session.id,
    savedAt: record.handoff?.at ? new Date(record.handoff.at).toISOString() : null,
    nextAction: record.nextAction ?? null,
    filesToRead: [...new Set(files)].slice(0, MAX_FILES),
    prompt: asResumePrompt(
      safeName(session.id),
      renderRecord(RESUME_OPENING, record, {
        room: MAX_PROMPT,
        wholeText,
        recall: "context-guardian's recall skill or tool",
      }),
    ),
  };
}
