import { readdirSync, rmSync, statSync } from "node:fs";
import { type Entry, openCheckpoint, openSnapshot } from "@context-guardian/core/internal";
import { projectHandoffs, removeProjectHandoffs } from "../handoff/project-files.ts";
import { basename, join } from "../runtime/path.ts";
import type { System } from "../runtime/system.ts";
import { stateStore } from "../stores/file.ts";
import { contextKey, safeName, sessionsDir, stateDir } from "../stores/paths.ts";
import { isLive } from "./list.ts";
import { sessionFile } from "./session.ts";

const HOUR = 60 * 60_000;
const KEEP = { empty: 24 * HOUR, any: 30 * 24 * HOUR };

/** Removes old sessions. It runs as a session starts, never at a step, and spares that session and live ones. */
export async function cleanUp(system: System, current: string): Promise<void> {
  for (const name of await system.list(sessionsDir(system))) {
    const dir = join(sessionsDir(system), name);
    const age = (path: string) => Date.now() - (statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0);
    if (name === safeName(current) || age(join(dir, "session.json")) < KEEP.empty) continue;

    try {
      const entries = readdirSync(dir, { recursive: true, withFileTypes: true });
      const files = entries
        .filter((entry) => entry.isFile())
        .map((entry) => join(entry.parentPath, entry.name));
      const idle = files.length ? Math.min(...files.map(age)) : age(dir);
      if (idle < KEEP.empty || (idle < KEEP.any && (await isWorthKeeping(system, name, files)))) continue;
      const session = await sessionFile(system, name)
        .read()
        .catch(() => undefined);
      if (session) await removeProjectHandoffs(system, session).catch(system.log);
      rmSync(dir, { recursive: true, force: true });
    } catch (error) {
      await system.log(error);
    }
  }
  for (const folder of ["limits", "claims", "cache"]) {
    for (const name of await system.list(join(stateDir(system), folder))) {
      const path = join(stateDir(system), folder, name);
      if (Date.now() - ((await system.stat(path))?.modifiedAt ?? 0) > KEEP.any) await system.remove(path);
    }
  }
}

async function isWorthKeeping(system: System, name: string, files: string[]): Promise<boolean> {
  if (files.some((file) => /^(handoff-\d+|saved)\.md$/.test(basename(file)))) return true;
  try {
    const session = await sessionFile(system, name).read();
    if (session && (await projectHandoffs(system, session)).length) return true;
    if (session && isLive(system, { ...session, activeAt: 0 })) return true;
    const read = (entry: Entry) => stateStore(system).read(contextKey(name), entry);
    // One that died early has no checkpoint yet, but its transcript can still give one.
    if (session && !session.ended && openSnapshot(await read("snapshot")).memory.prompts > 0) return true;
    return openCheckpoint(await read("checkpoint")).prompts.length > 0;
  } catch {
    // What we cannot read, we cannot call empty.
    return true;
  }
}
