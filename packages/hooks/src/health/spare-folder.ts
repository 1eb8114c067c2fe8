import { lstatSync, mkdirSync, readdirSync, renameSync, rmSync } from "node:fs";
import { join } from "../runtime/path.ts";
import type { System } from "../runtime/system.ts";
import { sessionsOf } from "../sessions/list.ts";
import { isLive, type ListedSession } from "../sessions/liveness.ts";
import { type Session, sessionFile } from "../sessions/session.ts";
import { writeAtomically } from "../stores/file.ts";
import { uniqueToken } from "../stores/lock.ts";
import { sessionDir, sessionsDir, stateDir, withSpareFolder } from "../stores/paths.ts";

// While the state folder is full or read-only, a session is kept in a spare one under the temporary folder.

/** Whether this error means that the session's state cannot be written. */
export async function isStateUnwritable(system: System, sessionId: string, error: unknown): Promise<boolean> {
  const { code } = error as NodeJS.ErrnoException;
  // A disk that is nearly full may still take the small file that `canWrite` tries.
  return code === "ENOSPC" || code === "EDQUOT" || !(await canWrite(system, sessionDir(system, sessionId)));
}

/** The system to handle this session's events with, if the session has been moved. */
export async function spareInUse(system: System, sessionId: string): Promise<System | undefined> {
  const spare = withSpareFolder(system);
  const isThere = await system.stat(sessionDir(spare, sessionId)).catch(() => undefined);
  return isThere && isPrivate(stateDir(spare)) ? spare : undefined;
}

/** The system whose state folder holds this session now. */
export async function systemOf(system: System, sessionId: string): Promise<System> {
  return (await spareInUse(system, sessionId)) ?? system;
}

/** A stored session, wherever it is kept. */
export async function readSession(system: System, id: string): Promise<Session | undefined> {
  return sessionFile(await systemOf(system, id), id).read();
}

/** What `list` finds in both folders, latest first. The copy that a moved session left behind is out of date. */
export async function listWithMoved(
  system: System,
  list: (system: System) => Promise<ListedSession[]>,
): Promise<ListedSession[]> {
  const spare = spareIfPresent(system);
  const moved = spare ? await list(spare) : [];
  const others = (await list(system)).filter(({ id }) => !moved.some((each) => each.id === id));
  return [...moved, ...others].sort((one, other) => other.activeAt - one.activeAt);
}

/** The system whose state is the spare folder, if there is such a folder. */
export function spareIfPresent(system: System): System | undefined {
  const spare = withSpareFolder(system);
  return isPrivate(stateDir(spare)) ? spare : undefined;
}

/** Copies a session to the spare folder. Undefined if that cannot be written either. */
export async function moveToSpare(system: System, sessionId: string): Promise<System | undefined> {
  const spare = withSpareFolder(system);
  const draft = join(stateDir(spare), `${uniqueToken(system)}.tmp`);
  try {
    mkdirSync(stateDir(spare), { recursive: true, mode: 0o700 });
    if (!isPrivate(stateDir(spare)) || !(await canWrite(system, stateDir(spare)))) return undefined;
    await copyFiles(system, join(stateDir(system), "limits"), join(stateDir(spare), "limits"));
    for (const folder of [draft, sessionsDir(spare)]) mkdirSync(folder, { recursive: true, mode: 0o700 });
    await copyFiles(system, sessionDir(system, sessionId), draft);
    renameSync(draft, sessionDir(spare, sessionId));
  } catch {
    // Either there is no room here, or a parallel hook has moved the session first.
    if (isPrivate(stateDir(spare))) rmSync(draft, { recursive: true, force: true });
  }
  return spareInUse(system, sessionId);
}

/** Moves the sessions that are over back to the state folder, if it can be written again. */
export async function moveBackFromSpare(system: System): Promise<void> {
  const spare = withSpareFolder(system);
  if (!isPrivate(stateDir(spare))) return;
  for (const session of await sessionsOf(spare)) {
    if (isLive(spare, session) || !(await canWrite(system, sessionDir(system, session.id)))) continue;
    await copyFiles(system, sessionDir(spare, session.id), sessionDir(system, session.id));
    rmSync(sessionDir(spare, session.id), { recursive: true, force: true });
  }
}

async function canWrite(system: System, folder: string): Promise<boolean> {
  const probe = join(folder, `${uniqueToken(system)}.tmp`);
  try {
    await system.create(probe, "probe");
    await system.remove(probe);
    return true;
  } catch {
    return false;
  }
}

/** Anyone may create a folder of that name in a shared temporary folder, to read our state or to plant some. */
function isPrivate(folder: string): boolean {
  try {
    const found = lstatSync(folder);
    return (
      found.isDirectory() && (!process.getuid || (found.uid === process.getuid() && !(found.mode & 0o077)))
    );
  } catch {
    return false;
  }
}

/** `fs.cp` would also copy the permissions that made the folder read-only. */
async function copyFiles(system: System, from: string, to: string): Promise<void> {
  if (!(await system.list(from).catch(() => [])).length) return;
  for (const name of readdirSync(from, { recursive: true, encoding: "utf8" })) {
    const path = join(from, name);
    if (/\.(lock|tmp)$/.test(name) || (await system.stat(path))?.kind !== "file") continue;
    await writeAtomically(system, join(to, name), (await system.read(path)) ?? "");
  }
}
