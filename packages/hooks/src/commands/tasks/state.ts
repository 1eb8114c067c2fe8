import {
  hasUnusedHandoff,
  type JournalHead,
  openTodos,
  reportOf,
  type Snapshot,
  tail,
} from "@context-guardian/core/internal";
import type { System } from "../../runtime/system.ts";
import { IDLE, isLive, isRunning, type ListedSession } from "../../state/liveness.ts";
import type { RunTask, TaskOutcome } from "../../state/run-task.ts";
import { endedToGoOn } from "../../state/session.ts";

/**
 * `stopped` is a task that `run` gave up on, or whose last request failed. `ended` is a session that was
 * closed with nothing to show whether its work was finished.
 */
export type TaskState = "running" | "blocked" | "done" | "stopped" | "died" | "ended";

export interface Standing {
  state: TaskState;
  /** A blocked task's question, or why it stopped. It may not be masked yet. */
  reason?: string;
}

const STOPPED: Record<Exclude<TaskOutcome, "done" | "blocked">, string> = {
  failed: "It failed.",
  noProgress: "It made no progress.",
  maxContexts: "It reached --max-contexts.",
  maxCost: "It reached --max-cost.",
  interrupted: "It was interrupted.",
};

/** How a task stands, judged by its current session and by the dialog that its host shows, if any. */
export function standingOf(
  system: System,
  session: ListedSession,
  checkpoint: JournalHead,
  snapshot: Snapshot,
  dialog: string | undefined,
): Standing {
  const asked = checkpoint.open.findLast(({ asksUser }) => asksUser)?.input;
  if (dialog) return { state: "blocked", reason: asked ?? dialog };
  const underRun = session.run && standingUnderRun(system, session, session.run, checkpoint);
  if (underRun) return underRun;

  if (checkpoint.apiError) return { state: "stopped", reason: checkpoint.apiError };

  const reply = finalReplyIn(checkpoint);
  const report = reportOf(reply ?? "");
  if (report?.report === "blocked") return { state: "blocked", reason: report.why };
  if (report?.report === "done") return { state: "done" };
  const question = asked ?? questionIn(reply ?? "");
  // A session that a server has ended between two turns can still be answered there.
  const isOpen = isLive(system, session.ended?.reason === IDLE ? { ...session, ended: undefined } : session);
  if (question && isOpen) return { state: "blocked", reason: question };
  if (isOpen && !session.ended) return { state: "running" };
  // Without the host's process, a session that is idle between two turns cannot be said to have died.
  if (!session.ended) return { state: session.pid || reply === undefined ? "died" : "ended" };
  const hasFinishedTodos = checkpoint.todos.length > 0 && !openTodos(checkpoint).length;
  const isDone = reply !== undefined && hasFinishedTodos && !hasUnusedHandoff(snapshot);
  return { state: isDone && !endedToGoOn(session) ? "done" : "ended" };
}

/** Only `run` knows whether a task passed its check. Undefined once the user has gone on with the session by hand. */
function standingUnderRun(
  system: System,
  session: ListedSession,
  { ending, runner }: RunTask,
  { lastReply, calledAt = 0 }: JournalHead,
): Standing | undefined {
  if (!ending) return { state: isRunning(system, runner) || isLive(system, session) ? "running" : "died" };
  const { outcome, reason, at } = ending;
  if (Math.max(lastReply?.at ?? 0, calledAt) > at) return undefined;
  if (outcome === "done") return { state: "done" };
  if (outcome === "blocked") return { state: "blocked", reason: reason ?? undefined };
  return { state: "stopped", reason: reason ?? STOPPED[outcome] };
}

/** What the agent said as it ended its turn. Undefined in the middle of a turn. */
function finalReplyIn({ lastReply, calledAt = 0 }: JournalHead): string | undefined {
  return lastReply && lastReply.at > calledAt ? lastReply.text : undefined;
}

/** The last line of a reply, if it asks something. */
function questionIn(reply: string): string | undefined {
  const line = reply.trim().split("\n").at(-1) ?? "";
  return /[?？؟][*_)"']*$/.test(tail(line, 10)) ? line : undefined;
}
