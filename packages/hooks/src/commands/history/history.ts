import { type Activity, handoffSavedAt, tokensIn } from "@context-guardian/core/internal";
import { journalOf } from "../../pipeline/journal.ts";
import { forEachActivity } from "../../pipeline/transcript/activities.ts";
import type { System } from "../../runtime/system.ts";
import type { AgentContext, Host } from "../../state/context.ts";
import { sessionsOfRepository } from "../../state/list.ts";
import type { Session } from "../../state/session.ts";
import { loadSessionContext } from "../find-context.ts";
import { groupIntoTasks } from "../tasks/group.ts";
import { type PastContext, replayContexts } from "./replay.ts";
import { type RoomShare, RoomTally } from "./room.ts";
import { type RecordedContext, Timeline } from "./timeline.ts";

export interface History {
  contexts: PastContext[];
  room: RoomShare[];
  /** How many of the task's sessions are left out, because their host no longer has the conversation. */
  missingSessions: number;
  /** What was in a transcript and not understood, if anything. */
  unreadable?: string;
}

/** Every session of the task that a main agent works on, oldest first. */
export async function sessionsOfTask(
  system: System,
  hosts: Host[],
  session: Session,
): Promise<AgentContext[]> {
  const stored = await sessionsOfRepository(system, session);
  const tasks = await groupIntoTasks(system, stored);
  const { sessions = [session] } =
    tasks.find((task) => task.sessions.some(({ id }) => id === session.id)) ?? {};
  return Promise.all(sessions.map((each) => loadSessionContext(system, hosts, each)));
}

/** What happened in these sessions, one after the other. Stores nothing. */
export async function historyOf(sessions: AgentContext[]): Promise<History> {
  const room = new RoomTally();
  const contexts: PastContext[] = [];
  const earlier: RecordedContext[] = [];
  let missingSessions = 0;
  let unreadable: string | undefined;
  for (const [index, context] of sessions.entries()) {
    const timeline = await readTimeline(context, room);
    const recorded = timeline.contexts;
    unreadable ??= timeline.unreadable;
    if (!hasSteps(recorded) && tokensIn(context.snapshot) > 0) missingSessions++;
    await addUnacknowledgedSaves(context, recorded);
    const [last, next] = [recorded.at(-1), sessions[index + 1]?.session];
    if (last && next)
      last.ending = { cause: next.continuedAfter ?? "resume", at: last.steps.at(-1)?.at ?? 0 };
    contexts.push(...(await replayContexts(context, recorded, earlier)));
    earlier.push(...recorded);
  }
  return { contexts, room: room.shares(), missingSessions, unreadable };
}

async function readTimeline(context: AgentContext, room: RoomTally): Promise<Timeline> {
  const { host, session, agent } = context;
  const timeline = new Timeline(room);
  const add = (activity: Activity) => timeline.add(activity);
  const rotatedOut = agent ? [] : (session.rotatedTranscripts ?? []);
  for (const transcript of new Set([...rotatedOut, session.transcript]))
    await host.activitiesSince({ ...context, session: { ...session, transcript } }, undefined, add);
  // A file that is named by its path may be a subagent's.
  if (!hasSteps(timeline.contexts) && host.transcript)
    forEachActivity(host.transcript.pathOf(context), host.transcript.format(true), add);
  return timeline;
}

/** The agent is told of a save only if we asked for it and another step follows. The journal knows of them all. */
async function addUnacknowledgedSaves(context: AgentContext, recorded: RecordedContext[]): Promise<void> {
  const unsure = recorded.filter(({ steps }) => !steps.some(({ notes }) => notes.includes("saved")));
  if (!hasSteps(unsure) || !handoffSavedAt(context.snapshot)) return;
  const lines = await journalOf(context)
    .ownLines()
    .catch(() => []);
  const saves = lines.flatMap(({ kind, at }) => (kind === "handoff" ? at : []));
  const times = [...new Set([...saves, handoffSavedAt(context.snapshot) ?? 0])];
  for (const { steps, ending } of unsure) {
    for (const time of times.filter((at) => at <= (ending?.at ?? Infinity)))
      steps.findLast(({ at }) => at <= time)?.notes.push("saved");
  }
}

export function hasSteps(contexts: Array<{ steps: unknown[] }>): boolean {
  return contexts.some(({ steps }) => steps.length > 0);
}
