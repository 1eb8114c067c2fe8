import { mkdirSync, readdirSync, renameSync, rmSync } from "node:fs";
import { join } from "../runtime/path.ts";
import type { System } from "../runtime/system.ts";
import { writeAtomically } from "./files.ts";
import { eachFolder, inFolder, rootOf, sessionDir, statePath, systemOf } from "./folder.ts";
import { isLive, readListedSession } from "./liveness.ts";
import { uniqueToken } from "./lock.ts";

// While the state folder is full or read-only, a session is kept in a spare one under the temporary folder.

/** Whether this error means that the session's state cannot be written. */
export async function isStateUnwritable(system: System, sessionId: string, error: unknown): Promise<boolean> {
  const { code } = error as NodeJS.ErrnoException;
  // A disk that is nearly full may still take the small file that `canWrite` tries.
  if (code === "ENOSPC" || code === "EDQUOT") return true;
  return !(await canWrite(system, sessionDir(await systemOf(system, sessionId), sessionId)));
}

/** Copies a session to the spare folder. False if it is there already, or that cannot be written either. */
export async function moveToSpare(system: System, sessionId: string): Promise<boolean> {
  if ((await systemOf(system, sessionId)).inSpareFolder) return false;
  const [usual, spare] = [inFolder(system, "usual"), inFolder(system, "spare")];
  const root = rootOf(spare);
  const draft = join(root, `${uniqueToken(system)}.tmp`);
  try {
    mkdirSync(root, { recursive: true, mode: 0o700 });
    if (!system.isOwnFolder?.(root) || !(await canWrite(system, root))) return false;
    await copyFiles(system, statePath(usual, "limits"), statePath(spare, "limits"));
    for (const folder of [draft, statePath(spare, "sessions")])
      mkdirSync(folder, { recursive: true, mode: 0o700 });
    await copyFiles(system, sessionDir(usual, sessionId), draft);
    renameSync(draft, sessionDir(spare, sessionId));
  } catch {
    // Either there is no room here, or a parallel hook has moved the session first.
    if (system.isOwnFolder?.(root)) rmSync(draft, { recursive: true, force: true });
  }
  return !!(await systemOf(system, sessionId)).inSpareFolder;
}

/** Moves the sessions that are over back to the state folder, if it can be written again. */
export async function moveBackFromSpare(system: System): Promise<void> {
  const [spare, usual] = eachFolder(system);
  if (!spare || !usual) return;
  for (const name of await system.list(statePath(spare, "sessions"))) {
    const session = await readListedSession(spare, name);
    if (!session || isLive(system, session) || !(await canWrite(system, sessionDir(usual, name)))) continue;
    await copyFiles(system, sessionDir(spare, name), sessionDir(usual, name));
    rmSync(sessionDir(spare, name), { recursive: true, force: true });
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

/** `fs.cp` would also copy the permissions that made the folder read-only. */
async function copyFiles(system: System, from: string, to: string): Promise<void> {
  if (!(await system.list(from).catch(() => [])).length) return;
  for (const name of readdirSync(from, { recursive: true, encoding: "utf8" })) {
    const path = join(from, name);
    if (/\.(lock|tmp)$/.test(name) || (await system.stat(path))?.kind !== "file") continue;
    await writeAtomically(system, join(to, name), (await system.read(path)) ?? "");
  }
}
