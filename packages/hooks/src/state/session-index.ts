import { digestOf, hasUnusedHandoff, openSnapshot } from "@context-guardian/core/internal";
import * as z from "zod/mini";
import { findRepository } from "../runtime/project.ts";
import type { System } from "../runtime/system.ts";
import { jsonFile, stateStore, writeAtomically } from "./files.ts";
import { contextKey, statePath } from "./folder.ts";
import { isLive, type ListedSession, lastWrittenAt, readListedSession } from "./liveness.ts";

// The index says which sessions are worth opening, so that nothing has to open them all. It is only a cache:
// each read compares it with the names in `sessions/`. So it needs no lock, may be deleted, and also covers
// sessions that were stored by a release that knows nothing of it.

export interface IndexEntry {
  /** The session's folder. */
  name: string;
  /** Digests of the worktree's and the repository's paths. Empty for a session that cannot be read. */
  project: string;
  repository: string;
  /** The digest of another worktree that the agent has moved into. */
  worktree?: string;
  /** The host's process. */
  pid?: number;
  writtenAt: number;
  /** Set if the session was running, or had work to offer to a new one. */
  open?: boolean;
  /** Set once clean-up has looked at the session: it need not look again before this time. */
  keepUntil?: number;
  /** The `retentionDays` by which that was judged. */
  keptFor?: number;
}

/** With more sessions than this missing from the index, a reader stores what it has learned. */
const MAX_UNINDEXED = 20;

/** The names of the sessions' folders. */
export function storedNames(system: System): Promise<string[]> {
  return system.list(statePath(system, "sessions"));
}

/** Checking each field of thousands of entries would cost more than all the rest of the index does. */
function schema(): z.ZodMiniType<{ version: 1; sessions: IndexEntry[] }> {
  const areEntries = (list: unknown) => Array.isArray(list) && list.every((entry) => entry?.name);
  return z.object({ version: z.literal(1), sessions: z.custom<IndexEntry[]>(areEntries) });
}

/** An entry for every stored session, in the order in which they were last brought up to date. */
export async function readIndex(system: System): Promise<IndexEntry[]> {
  const stored = await jsonFile(system, statePath(system, "session-index.json"), schema)
    .read()
    .catch(() => undefined);
  const unindexed = new Set(await storedNames(system));
  // A session that could not be read is tried again: its first file may not have been written yet.
  const entries = stored?.sessions.filter(({ name, project }) => project && unindexed.delete(name)) ?? [];
  for (const name of unindexed) entries.push(await indexEntryOf(system, name));
  if (unindexed.size > MAX_UNINDEXED) await writeIndex(system, entries).catch(system.log);
  return entries;
}

export function writeIndex(system: System, sessions: IndexEntry[]): Promise<void> {
  return writeAtomically(
    system,
    statePath(system, "session-index.json"),
    JSON.stringify({ version: 1, sessions }),
  );
}

/** A session's entry as it should be now. `known` is returned if nothing can have changed. */
export async function indexEntryOf(system: System, name: string, known?: IndexEntry): Promise<IndexEntry> {
  const writtenAt = Math.floor(await lastWrittenAt(system, name).catch(() => 0));
  const isUnchanged = known?.writtenAt === writtenAt;
  if (known && isUnchanged && !known.open) return known;
  const session = await readListedSession(system, name);
  if (!session) return { name, project: "", repository: "", writtenAt };
  return {
    name,
    project: digestOf(session.project),
    // Earlier releases did not store the repository, and it cannot be found once the worktree is removed.
    repository: known?.repository || digestOf(await repositoryOf(system, session)),
    worktree: session.worktree && digestOf(session.worktree),
    pid: session.pid,
    writtenAt,
    open: (await isOpen(system, session)) || undefined,
    keptFor: known?.keptFor,
    keepUntil: isUnchanged ? known?.keepUntil : undefined,
  };
}

async function repositoryOf(system: System, { repository, project }: ListedSession): Promise<string> {
  return repository ?? (await findRepository(system, project).catch(() => project));
}

async function isOpen(system: System, session: ListedSession): Promise<boolean> {
  if (session.resumed) return false;
  if (isLive(system, session)) return true;
  try {
    const snapshot = openSnapshot(await stateStore(system).read(contextKey(session.id), "snapshot"));
    return hasUnusedHandoff(snapshot) || (!session.ended && snapshot.state !== "normal");
  } catch {
    return false;
  }
}
