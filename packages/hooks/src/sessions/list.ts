import { join } from "../runtime/path.ts";
import type { System } from "../runtime/system.ts";
import { ENTRY_FILES } from "../stores/file.ts";
import { sessionDir, sessionsDir } from "../stores/paths.ts";
import { type Session, sessionFile } from "./session.ts";

export interface ListedSession extends Session {
  activeAt: number;
}

/** With no process to ask, a session that has been still for this long is taken to be over. */
const IDLE = 30 * 60_000;
const A_MOMENT = 10_000;

export async function activeAt(system: System, id: string): Promise<number> {
  const files = ["session.json", `main/${ENTRY_FILES.snapshot}`].map((name) =>
    join(sessionDir(system, id), name),
  );
  const stats = await Promise.all(files.map((file) => system.stat(file)));
  return Math.max(0, ...stats.map((stat) => stat?.modifiedAt ?? 0));
}

/** The sessions of one worktree, or of all, latest first. Those of a newer release are passed over. */
export async function sessionsOf(system: System, project?: string): Promise<ListedSession[]> {
  const listed: ListedSession[] = [];
  for (const name of await system.list(sessionsDir(system))) {
    const session = await sessionFile(system, name)
      .read()
      .catch(() => undefined);
    if (!session || (project !== undefined && session.project !== project)) continue;
    listed.push({ ...session, activeAt: session.ended?.at ?? (await activeAt(system, name)) });
  }
  return listed.sort((one, other) => other.activeAt - one.activeAt);
}

export function isLive(
  { processes }: System,
  { ended, pid, processStart, activeAt }: ListedSession,
): boolean {
  if (ended) return false;
  if (!pid || !processes) return Date.now() - activeAt < IDLE;
  return (
    processes.isAlive(pid) && (!processStart || (processes.startOf(pid) ?? processStart) === processStart)
  );
}

/** /clear changes the session's id. The host's process is the link between the two. */
export async function findPreviousSession(
  system: System,
  session: Session,
): Promise<ListedSession | undefined> {
  const others = (await sessionsOf(system)).filter(({ id, resumed }) => id !== session.id && !resumed);
  if (session.pid) return others.find(({ pid }) => pid === session.pid);
  // Older hosts do not name their process. Then only a lone session that was cleared a moment ago will do.
  const [only, rival] = others.filter(
    ({ project, ended }) =>
      project === session.project && ended?.reason === "clear" && Date.now() - ended.at < A_MOMENT,
  );
  return rival ? undefined : only;
}
