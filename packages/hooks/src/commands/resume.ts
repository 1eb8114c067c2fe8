import {
  handoffSavedAt,
  hasUnusedHandoff,
  isHandoffRequested,
  oneLine,
} from "@context-guardian/core/internal";
import { checkForNewHandoff } from "../pipeline/send-event.ts";
import { maskSecrets } from "../runtime/secrets/mask.ts";
import type { System } from "../runtime/system.ts";
import type { Host } from "../state/context.ts";
import { sessionsOfRepository } from "../state/list.ts";
import { isLive, type ListedSession } from "../state/liveness.ts";
import { endedToGoOn, worksIn } from "../state/session.ts";
import { groupIntoTasks } from "./tasks/group.ts";
import { type InspectedSession, inspectSession } from "./tasks/inspect.ts";

/** Earlier work that can be resumed. */
export interface Resumable extends ListedSession {
  /** Its host, or the `run` that started it, is still at work. */
  live: boolean;
  done: boolean;
  /** A later session has its work now. */
  superseded: boolean;
  /** It was cut short, or left a handoff, so somebody is likely to want it. */
  waiting: boolean;
  savedAt: number | undefined;
  /** The start of its first prompt. */
  task: string;
}

/** The worktree's sessions that have a handoff or a prompt, latest first. */
export async function listResumable(system: System, hosts: Host[], project: string): Promise<Resumable[]> {
  const sessions = await sessionsOfRepository(system, { project });
  const current = new Set((await groupIntoTasks(system, sessions)).map((task) => task.current));
  const found: Resumable[] = [];
  for (const session of sessions.filter((each) => worksIn(each, project))) {
    try {
      const inspected = await inspectSession(system, hosts, session);
      const { context, checkpoint, state } = inspected;
      const superseded = !current.has(session) || !!session.resumed;
      const live = isLive(system, session) || (state === "running" && !superseded);
      // A session that died had no chance to note its last handoff.
      if (!session.ended && !live) await checkForNewHandoff(context, session.activeAt);
      const savedAt = handoffSavedAt(context.snapshot);
      if (!checkpoint.task && !savedAt) continue;
      const task = oneLine(session.run?.title ?? (await maskSecrets(checkpoint.task ?? "")), 70);
      const waiting = isWaiting(inspected, live);
      found.push({ ...session, live, done: state === "done", superseded, waiting, savedAt, task });
    } catch (error) {
      await system.log(error);
    }
  }
  return found;
}

/** Of the unfinished work: the latest that waits to be resumed, else the latest that is over, else the latest handoff. */
export function pickDefault(candidates: Resumable[]): Resumable | undefined {
  const unfinished = candidates.filter(({ done, superseded }) => !done && !superseded);
  return (
    unfinished.find(({ waiting }) => waiting) ??
    unfinished.find(({ live }) => !live) ??
    unfinished.find(({ savedAt }) => savedAt)
  );
}

function isWaiting({ context: { session, snapshot }, state }: InspectedSession, live: boolean): boolean {
  // A handoff that a reset has restored has done its job.
  const hasHandoff = hasUnusedHandoff(snapshot);
  // A session that is known to run keeps its handoff to itself, unless the user asked for that handoff.
  if (live) return state === "stopped" || (hasHandoff && (isHandoffRequested(snapshot) || !session.pid));
  return hasHandoff || state !== "ended" || !session.ended || endedToGoOn(session);
}
