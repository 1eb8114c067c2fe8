import { lstatSync, readdirSync, rmSync, statSync } from "node:fs";
import {
  type Entry,
  hasBeenPrompted,
  holdsWords,
  openCheckpoint,
  openSnapshot,
} from "@context-guardian/core/internal";
import { projectHandoffs, removeProjectHandoffs } from "../handoff/project-files.ts";
import { basename, join } from "../runtime/path.ts";
import type { System } from "../runtime/system.ts";
import { stateStore } from "../stores/file.ts";
import { contextKey, safeName, sessionsDir, stateDir } from "../stores/paths.ts";
import { isLive, readListedSession } from "./liveness.ts";
import { sessionFile } from "./session.ts";
import { type IndexEntry, indexEntryOf, writeIndex } from "./session-index.ts";

const DAY = 24 * 60 * 60_000;
/** How long a session is kept after its last write: if it has nothing to restore, and otherwise. */
const KEEP = { empty: DAY, any: 30 * DAY };
/** How many index entries each start brings up to date: of the latest sessions, and of all the others in turn. */
const REFRESHED = { latest: 10, inTurn: 40 };
/** A backlog that takes longer than this to remove is left for the next start. */
const MAX_MILLISECONDS = 2000;

/**
 * Removes old sessions, other than the current one, and keeps the index up to date. It runs as a session starts.
 * Each session is inspected only when it may have expired, so the work does not grow with the number stored.
 */
export async function cleanUp(system: System, current: string, index: IndexEntry[]): Promise<void> {
  const own = safeName(current);
  const entries = await refreshSome(system, index, own);
  const now = Date.now();
  const expired = entries.filter(
    ({ name, writtenAt, keepUntil = writtenAt + KEEP.empty }) => name !== own && keepUntil <= now,
  );
  for (const entry of expired) {
    if (Date.now() - now > MAX_MILLISECONDS) break;
    entry.keepUntil = await removeIfExpired(system, entry.name).catch(async (error) => {
      await system.log(error);
      return now + DAY;
    });
  }
  await writeIndex(system, entries);
  await removeOldFiles(system);
}

/** Refreshed entries move to the end, so that every entry gets its turn. The latest sessions stay last. */
async function refreshSome(system: System, entries: IndexEntry[], own: string): Promise<IndexEntry[]> {
  const latest = entries.slice(-REFRESHED.latest);
  const current = entries.filter(({ name }) => name === own);
  const chosen = new Set([...entries.slice(0, REFRESHED.inTurn), ...latest, ...current]);
  const result = entries.filter((entry) => !chosen.has(entry));
  for (const entry of chosen) result.push(await indexEntryOf(system, entry.name, entry));
  return result;
}

/** Returns when to look at the session again, or undefined if it was removed. */
async function removeIfExpired(system: System, name: string): Promise<number | undefined> {
  const dir = join(sessionsDir(system), name);
  if (!(await system.stat(dir))) return undefined;
  const files = readdirSync(dir, { recursive: true, encoding: "utf8" })
    .map((name) => join(dir, name))
    .filter((path) => lstatSync(path, { throwIfNoEntry: false })?.isFile());
  const times = (files.length ? files : [dir]).map((path) => statSync(path, { throwIfNoEntry: false }));
  const writtenAt = Math.ceil(Math.max(...times.map((stat) => stat?.mtimeMs ?? 0)));
  const idle = Date.now() - writtenAt;
  if (idle < KEEP.empty) return writtenAt + KEEP.empty;
  if (idle < KEEP.any && (await hasWork(system, name, files))) return writtenAt + KEEP.any;

  const session = await readListedSession(system, name);
  if (idle < KEEP.any && session && isLive(system, session)) return Date.now() + DAY;
  if (session) await removeProjectHandoffs(system, session).catch(system.log);
  rmSync(dir, { recursive: true, force: true });
  return undefined;
}

async function hasWork(system: System, name: string, files: string[]): Promise<boolean> {
  if (files.some((file) => /^(handoff-\d+|saved)\.md$/.test(basename(file)))) return true;
  try {
    const session = await sessionFile(system, name).read();
    if (session && (await projectHandoffs(system, session)).length) return true;
    const read = (entry: Entry) => stateStore(system).read(contextKey(name), entry);
    // A session that died early has no checkpoint yet, but its transcript can still give one.
    if (session && !session.ended && hasBeenPrompted(openSnapshot(await read("snapshot")))) return true;
    return holdsWords(openCheckpoint(await read("checkpoint")));
  } catch {
    // A session that cannot be read may hold work.
    return true;
  }
}

async function removeOldFiles(system: System): Promise<void> {
  for (const folder of ["limits", "claims", "cache"]) {
    for (const name of await system.list(join(stateDir(system), folder))) {
      const path = join(stateDir(system), folder, name);
      if (Date.now() - ((await system.stat(path))?.modifiedAt ?? 0) > KEEP.any) await system.remove(path);
    }
  }
}
