import type { System } from "../runtime/system.ts";
import { ENTRY_FILES } from "./files.ts";
import { sessionDir, systemOf } from "./folder.ts";
import { type Session, sessionFile } from "./session.ts";

export interface ListedSession extends Session {
  /** When it ended, or else when its state was last written. */
  activeAt: number;
}

/** The reason with which a server ends a session between two turns. */
export const IDLE = "idle";

/** Where the host's process is not known, a session that has been idle for this long counts as over. */
const MAX_IDLE = 30 * 60_000;

export async function findListedSession(system: System, id: string): Promise<ListedSession | undefined> {
  return readListedSession(await systemOf(system, id), id);
}

/** Undefined if the session is gone, damaged, or stored by a newer release. */
export async function readListedSession(system: System, id: string): Promise<ListedSession | undefined> {
  const session = await sessionFile(system, id)
    .read()
    .catch(() => undefined);
  return session && { ...session, activeAt: session.ended?.at ?? (await lastWrittenAt(system, id)) };
}

export async function lastWrittenAt(system: System, id: string): Promise<number> {
  const files = ["session.json", `main/${ENTRY_FILES.snapshot}`];
  const dir = sessionDir(system, id);
  const stats = await Promise.all(files.map((name) => system.stat(`${dir}/${name}`)));
  return Math.max(0, ...stats.map((stat) => stat?.modifiedAt ?? 0));
}

/** Whether the session is still open in its host. */
export function isLive(system: System, session: ListedSession): boolean {
  const { ended, pid, processStart, activeAt } = session;
  if (ended) return false;
  if (!pid || !system.processes) return Date.now() - activeAt < MAX_IDLE;
  return isRunning(system, { pid, processStart });
}

/** Whether this process still runs, and is not a later one with the same id. */
export function isRunning(
  { processes }: System,
  { pid, processStart }: { pid: number; processStart?: string },
): boolean {
  if (!processes?.isAlive(pid)) return false;
  return !processStart || (processes.startOf(pid) ?? processStart) === processStart;
}
