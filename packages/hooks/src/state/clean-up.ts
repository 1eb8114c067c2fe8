import { existsSync, lstatSync, readdirSync, rmdirSync, rmSync, statSync } from "node:fs";
import {
  type Entry,
  hasBeenPrompted,
  holdsWords,
  openHead,
  openSnapshot,
} from "@context-guardian/core/internal";
import { basename, join } from "../runtime/path.ts";
import type { System } from "../runtime/system.ts";
import { stateStore } from "./files.ts";
import {
  contextKey,
  eachFolder,
  FILES,
  FOLDERS,
  rootOf,
  safeName,
  sessionDir,
  statePath,
  systemOf,
} from "./folder.ts";
import { keepForgotten } from "./forgotten.ts";
import { projectHandoffs, removeProjectHandoffs } from "./handoff/project-files.ts";
import { sessionsOf } from "./list.ts";
import { isLive, readListedSession } from "./liveness.ts";
import { errorLogs } from "./node-system.ts";
import { storedHead } from "./open-context.ts";
import { removeFromSearchCache, removeUnusedSearchFolders } from "./search-cache.ts";
import { sessionFile } from "./session.ts";
import { type IndexEntry, indexEntryOf, readIndex, writeIndex } from "./session-index.ts";

const DAY = 24 * 60 * 60_000;
/** How long what can be learned or made again is kept. A session that has nothing to restore is kept for a day. */
const KEEP_CACHES = 30 * DAY;
/** How many index entries each start brings up to date: of the latest sessions, and of all the others in turn. */
const REFRESHED = { latest: 10, inTurn: 40 };
/** A backlog that takes longer than this to remove is left for the next start. */
const MAX_MILLISECONDS = 2000;

/**
 * Removes old sessions, other than the current one, and keeps the index up to date. It runs as a session starts.
 * Each session is inspected only when it may have expired, so the work does not grow with the number stored.
 */
export async function cleanUp(system: System, current: string, days: number): Promise<void> {
  const own = safeName(current);
  const entries = await refreshSome(system, await readIndex(system), own);
  const now = Date.now();
  const expired = entries.filter(
    ({ name, writtenAt, keepUntil, keptFor = 30 }) =>
      name !== own && ((keptFor === days && keepUntil) || writtenAt + DAY) <= now,
  );
  for (const entry of expired) {
    if (Date.now() - now > MAX_MILLISECONDS) break;
    entry.keptFor = days;
    entry.keepUntil = await removeIfExpired(system, entry.name, days * DAY).catch(async (error) => {
      await system.log(error);
      return now + DAY;
    });
  }
  await writeIndex(system, entries);
  await removeOldFiles(system, days * DAY);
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
async function removeIfExpired(system: System, name: string, keep: number): Promise<number | undefined> {
  const until = await neededUntil(system, name, keep, new Set());
  if (until > Date.now()) return until;
  const session = await readListedSession(system, name);
  if (session) await removeProjectHandoffs(system, session).catch(system.log);
  const head = await storedHead(system, name);
  if (head) await keepForgotten(system, head.lasting);
  await removeFromSearchCache(system, name);
  rmSync(sessionDir(system, name), { recursive: true, force: true });
  return undefined;
}

/** Until when a session is kept, for its own sake or for that of a later one whose journal refers to its lines. */
async function neededUntil(home: System, name: string, keep: number, seen: Set<string>): Promise<number> {
  const system = await systemOf(home, name);
  const dir = sessionDir(system, name);
  if (seen.has(dir) || !(await system.stat(dir))) return 0;
  seen.add(dir);
  const files = readdirSync(dir, { recursive: true, encoding: "utf8" })
    .map((name) => join(dir, name))
    .filter((path) => lstatSync(path, { throwIfNoEntry: false })?.isFile());
  const times = (files.length ? files : [dir]).map((path) => statSync(path, { throwIfNoEntry: false }));
  const writtenAt = Math.ceil(Math.max(...times.map((stat) => stat?.mtimeMs ?? 0)));
  const idle = Date.now() - writtenAt;
  if (idle < DAY) return writtenAt + DAY;
  if (idle < keep && (await hasWork(system, name, files))) return writtenAt + keep;

  const session = await readListedSession(system, name);
  if (session && isLive(system, session)) return Date.now() + DAY;
  for (const later of session?.continuedBy ?? []) {
    const until = await neededUntil(system, later, keep, seen);
    if (until > Date.now()) return until;
  }
  return 0;
}

async function hasWork(system: System, name: string, files: string[]): Promise<boolean> {
  if (files.some((file) => /^(handoff-\d+|saved)\.md$/.test(basename(file)))) return true;
  try {
    const session = await sessionFile(system, name).read();
    if (session && (await projectHandoffs(system, session)).length) return true;
    const read = (entry: Entry) => stateStore(system).read(contextKey(name), entry);
    // A session that died early has no checkpoint yet, but its transcript can still give one.
    if (session && !session.ended && hasBeenPrompted(openSnapshot(await read("snapshot")))) return true;
    return holdsWords(openHead(await read("checkpoint")));
  } catch {
    // A session that cannot be read may hold work.
    return true;
  }
}

async function removeOldFiles(system: System, keep: number): Promise<void> {
  await removeUnusedSearchFolders(system, Date.now() - KEEP_CACHES);
  for (const folder of ["limits", "claims", "cache", "reports"] as const) {
    for (const name of await system.list(statePath(system, folder))) {
      const path = statePath(system, folder, name);
      const file = await system.stat(path);
      if (file?.kind === "file" && Date.now() - file.modifiedAt > (folder === "reports" ? keep : KEEP_CACHES))
        await system.remove(path);
    }
  }
}

/** All that is stored: the state's files and folders that are there, and the error log of the temporary folder. */
export async function storedPaths(system: System): Promise<string[]> {
  const paths = eachFolder(system).flatMap((each) =>
    [...FOLDERS, ...FILES].map((name) => statePath(each, name)),
  );
  return [...new Set([...paths, ...errorLogs(system)])].filter((path) => existsSync(path));
}

/** Deletes all that is stored, the handoffs in projects included. */
export async function purge(system: System): Promise<void> {
  for (const session of await sessionsOf(system)) await removeProjectHandoffs(system, session);
  for (const path of await storedPaths(system)) rmSync(path, { recursive: true, force: true });
  for (const root of eachFolder(system).map(rootOf)) {
    // A crash leaves drafts and locks.
    const leftovers = (await system.list(root)).filter((name) =>
      /^(?:\d+-\w+\.tmp$|(?:session-index|forgotten)\.json\.)/.test(name),
    );
    for (const name of leftovers) rmSync(join(root, name), { recursive: true, force: true });
    if (lstatSync(root, { throwIfNoEntry: false })?.isDirectory() && !(await system.list(root)).length)
      rmdirSync(root);
  }
}
