// The files of the project search: for each repository a folder, with an index and each session's entries.
// The index holds only short hashes of words. So text is removed here, without opening it and without its lock.
import { mkdirSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import {
  digestOf,
  formatLines,
  type JournalEntry,
  type JournalLine,
  type Removal,
} from "@context-guardian/core/internal";
import { writingTo } from "../runtime/node/write-failure.ts";
import { join } from "../runtime/path.ts";
import type { System } from "../runtime/system.ts";
import { inFolder, statePath } from "./folder.ts";
import { uniqueToken } from "./lock.ts";

const PREFIX = "search-";
const NEWLINE = 0x0a;

export interface SearchFolder {
  index: string;
  /** Holds the id of a process that is filling the index in the background. */
  builder: string;
  /** @param name As `safeName` gives it. */
  entriesOf(name: string): string;
  /** Of the sessions that have such a file. */
  names(): string[];
}

function cachePath(system: System, name = ""): string {
  return statePath(inFolder(system, "usual"), "cache", name);
}

/** Where it is kept which sessions the hosts' own files hold. */
export function pastSessionsPath(system: System): string {
  return cachePath(system, "past-sessions.json");
}

export function makeSearchFolder(system: System, repository: string): SearchFolder {
  const folder = cachePath(system, PREFIX + digestOf(repository));
  writingTo(folder, () => mkdirSync(folder, { recursive: true, mode: 0o700 }));
  return {
    index: join(folder, "index.sqlite"),
    builder: join(folder, "builder"),
    entriesOf: (name) => `${folder}/${name}.gz`,
    names: () => readdirSync(folder).flatMap((file) => /^(.+)\.gz$/.exec(file)?.[1] ?? []),
  };
}

// Hooks load this file for the clean-up, and seldom need zlib.
const zlib = () => import("node:zlib");

/** It makes no folder, so a search that is still running cannot bring back one that was deleted. */
export async function writeEntries(system: System, path: string, entries: JournalLine[]): Promise<void> {
  const draft = `${path}.${uniqueToken(system)}.tmp`;
  const bytes = (await zlib()).gzipSync(formatLines(entries), { level: 1 });
  writingTo(path, () => {
    writeFileSync(draft, bytes, { mode: 0o600 });
    renameSync(draft, path);
  });
}

/** A session's entries. A search wants few of them, so each is parsed only when it is asked for. */
export async function readEntries(path: string): Promise<Array<() => JournalEntry>> {
  return entriesIn(await readBytes(path));
}

function entriesIn(bytes: Buffer): Array<() => JournalEntry> {
  const entries: Array<() => JournalEntry> = [];
  for (let next = 0; next < bytes.length; ) {
    const start = next;
    const end = bytes.indexOf(NEWLINE, start);
    entries.push(() => JSON.parse(bytes.toString("utf8", start, end)));
    next = end + 1 || bytes.length;
  }
  return entries;
}

/** A file that is damaged, as gzip's checksum shows, is removed. The next search writes it again. */
async function readBytes(path: string): Promise<Buffer> {
  const { gunzipSync } = await zlib();
  try {
    return gunzipSync(readFileSync(path), { chunkSize: 256 * 1024 });
  } catch {
    rmSync(path, { force: true });
    return Buffer.alloc(0);
  }
}

async function searchFolders(system: System): Promise<string[]> {
  const names = await system.list(cachePath(system));
  return names.filter((name) => name.startsWith(PREFIX)).map((name) => cachePath(system, name));
}

/** The files whose text passes a test, drafts that a crash has left among them. */
async function* filesHolding(
  system: System,
  test: (stored: string) => boolean,
): AsyncGenerator<{ path: string; lines: JournalLine[] }> {
  for (const folder of await searchFolders(system)) {
    for (const name of (await system.list(folder)).filter((each) => each.includes(".gz"))) {
      const path = join(folder, name);
      const bytes = await readBytes(path);
      if (test(bytes.toString())) yield { path, lines: entriesIn(bytes).map((parse) => parse()) };
    }
  }
}

/** The entries of the sessions that have this one. For a session that only its host stores, we have no others. */
export async function cachedLinesWith(system: System, id: string): Promise<JournalLine[]> {
  let all: JournalLine[] = [];
  for await (const { lines } of filesHolding(system, (stored) => stored.includes(`"${id}"`)))
    all = all.concat(lines);
  return all;
}

/** Returns the files that it changed. The next search notices that, and indexes their sessions again. */
export async function forgetInSearchCache(system: System, removal: Removal): Promise<string[]> {
  const changed: string[] = [];
  for await (const { path, lines } of filesHolding(system, removal.mayBeIn)) {
    const kept = await Promise.all(lines.map(removal.fromLine));
    if (JSON.stringify(kept) === JSON.stringify(lines)) continue;
    await writeEntries(
      system,
      path,
      kept.filter(({ kind }) => kind !== "forgotten"),
    );
    changed.push(path);
  }
  return changed;
}

export async function removeFromSearchCache(system: System, name: string): Promise<void> {
  for (const folder of await searchFolders(system)) await system.remove(join(folder, `${name}.gz`));
}

/** Removes the folders of repositories that have not been searched since `time`. */
export async function removeUnusedSearchFolders(system: System, time: number): Promise<void> {
  for (const folder of await searchFolders(system)) {
    // Each search takes a lock there, which changes the folder's time.
    if (((await system.stat(folder))?.modifiedAt ?? time) < time)
      rmSync(folder, { recursive: true, force: true });
  }
}
