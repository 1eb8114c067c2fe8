import type { System } from "../../runtime/system.ts";
import type { ListedSession } from "../../state/liveness.ts";
import { storedHead } from "../../state/open-context.ts";

/** One piece of work. It gets a new session at each rotation by `run`, restoring /clear, and `resume`. */
export interface Task {
  /** The session that has the work now. */
  current: ListedSession;
  /** All of its sessions that are still stored, oldest first. The last is `current`. */
  sessions: ListedSession[];
}

/** Joins sessions to those that took their work over. The tasks keep the order of their current sessions. */
export async function groupIntoTasks(system: System, sessions: ListedSession[]): Promise<Task[]> {
  // A fork also continues its parent, but the parent is not marked as resumed, and stays a task of its own.
  const takenOver = new Map(sessions.filter(({ resumed }) => resumed).map((each) => [each.id, each]));
  const runs = sessionsByRunTask(sessions);
  const tasks: Task[] = [];
  for (const current of sessions) {
    const continued = takenOver.size ? ((await storedHead(system, current.id))?.lasting.continues ?? []) : [];
    const ofRun = current.run ? (runs.get(current.run.id) ?? []) : [];
    const earlier = [
      ...continued.flatMap((id) => takenOver.get(id) ?? []),
      ...ofRun.slice(0, ofRun.indexOf(current)),
    ].filter((session) => session !== current);
    const inOrder = [...new Set(earlier)].sort((one, other) => one.activeAt - other.activeAt);
    tasks.push({ current, sessions: [...inOrder, current] });
  }
  // Two sessions can each have taken over the other. The one that was active later then has the work.
  const superseded = new Set<ListedSession>();
  for (const { current, sessions: all } of tasks)
    if (!superseded.has(current)) for (const earlier of all.slice(0, -1)) superseded.add(earlier);
  return tasks.filter(({ current }) => !superseded.has(current));
}

function sessionsByRunTask(sessions: ListedSession[]): Map<string, ListedSession[]> {
  const runs = new Map<string, ListedSession[]>();
  for (const session of sessions.toSorted(
    (one, other) => (one.run?.context ?? 0) - (other.run?.context ?? 0),
  ))
    if (session.run) runs.set(session.run.id, [...(runs.get(session.run.id) ?? []), session]);
  return runs;
}
