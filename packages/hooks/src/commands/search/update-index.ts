import type { System } from "../../runtime/system.ts";
import { forgottenPath } from "../../state/forgotten.ts";
import { type SearchFolder, writeEntries } from "../../state/search-cache.ts";
import { readSource, type Source, stampOf } from "./sources.ts";
import { type Block, blocksOf, type IndexedSession, withIndex } from "./word-index.ts";

export interface Indexing {
  /** Called before each session is read. Once it returns false, the rest are left for later. */
  goesOn(done: number, total: number): boolean;
  /** Gets a line for each session that could not be read. */
  problems: string[];
}

/** The index is locked while a batch of this many blocks is written. */
const BATCH = 500;
const MAX_READS = 3;

/** Indexes the sessions that are new or have changed, in the order given. Returns all that are now up to date. */
export async function updateIndex(
  system: System,
  folder: SearchFolder,
  sources: Source[],
  { goesOn, problems }: Indexing,
): Promise<{ sessions: Map<string, IndexedSession>; left: number }> {
  const stamps = new Map(
    sources.map((each) => [each.name, each.stamp() + stampOf(folder.entriesOf(each.name))]),
  );
  let batch: Array<{ session: IndexedSession; blocks: Block[] }> = [];
  let known = new Map<string, string>();
  const writeBatch = async () => {
    const written = batch;
    [batch, known] = [[], new Map()];
    return withIndex(system, folder.index, (index) => {
      for (const { session, blocks } of written) index.put(session, blocks);
      return index.sessions();
    });
  };

  let sessions = await writeBatch();
  const gone = [...sessions.keys()].filter((name) => !stamps.has(name));
  for (const name of gone) await withIndex(system, folder.index, (index) => index.remove(name));
  for (const name of folder.names()) if (!stamps.has(name)) await system.remove(folder.entriesOf(name));

  const stale = sources.filter(({ name }) => sessions.get(name)?.stamp !== stamps.get(name));
  let done = 0;
  for (const source of stale) {
    // Another search may have indexed it meanwhile.
    if (sessions.get(source.name)?.stamp !== source.stamp() + stampOf(folder.entriesOf(source.name))) {
      if (!goesOn(done, stale.length)) break;
      const read = await cacheSource(system, folder, source, problems);
      if (read) batch.push({ session: read.session, blocks: blocksOf(read.entries, known) });
      if (batch.reduce((sum, { blocks }) => sum + blocks.length, 0) >= BATCH) sessions = await writeBatch();
    }
    done++;
  }
  if (batch.length) sessions = await writeBatch();
  for (const name of [...gone, ...stale.slice(done).map((source) => source.name)]) sessions.delete(name);
  return { sessions, left: stale.length - done };
}

/** Writes a session's file of entries. If it changed meanwhile it is read again, since `forget` may be the cause. */
async function cacheSource(system: System, folder: SearchFolder, source: Source, problems: string[]) {
  const { id, name, host } = source;
  const path = folder.entriesOf(name);
  for (let reads = 1; ; reads++) {
    const [stamp, forgotten] = [source.stamp(), stampOf(forgottenPath(system))];
    const read = await source
      .open()
      .then(readSource)
      .catch((error: Error) => void problems.push(`session ${id} was not searched: ${error.message}`));
    if (!read) return void (await system.remove(path));
    const { entries, first: task = id } = read;
    await writeEntries(system, path, entries);
    if (reads < MAX_READS && (stamp !== source.stamp() || forgotten !== stampOf(forgottenPath(system))))
      continue;
    const handoff = entries.findLast(({ kind }) => kind === "handoff")?.id ?? null;
    return { session: { name, stamp: stamp + stampOf(path), host, task, handoff }, entries };
  }
}
