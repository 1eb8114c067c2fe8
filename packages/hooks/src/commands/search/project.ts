// `recall --project`. The index only chooses parts of sessions; core ranks them as it does a single journal.
import {
  formatCount,
  type JournalEntry,
  maskKnownValues,
  oneLine,
  parseQuery,
  plural,
  type RecallRequest,
  type SearchedEntry,
} from "@context-guardian/core/internal";
import { shortId } from "../../pipeline/offer.ts";
import { findRepository } from "../../runtime/project.ts";
import type { System } from "../../runtime/system.ts";
import type { Host } from "../../state/context.ts";
import { safeName } from "../../state/folder.ts";
import { storedHead } from "../../state/open-context.ts";
import { makeSearchFolder, readEntries, type SearchFolder } from "../../state/search-cache.ts";
import { readSource, type Source, sourcesOf } from "./sources.ts";
import { type Indexing, updateIndex } from "./update-index.ts";
import { type FoundBlock, type IndexedSession, withIndex } from "./word-index.ts";

export interface ProjectSearch extends Pick<Indexing, "goesOn"> {
  project: string;
  repository?: string;
  request: RecallRequest;
  /** Searches only this host's sessions. */
  host?: string;
  /** Starts a process that indexes the sessions for which `goesOn` left no time, and returns its id. */
  startBuilder(): number | undefined;
}

export interface Searchable {
  /** In order of time. */
  entries: SearchedEntry[];
  /** For the reader of the answer: what it does not cover. */
  notes: string[];
  /** A line for each session that could not be read. */
  problems: string[];
}

/** How many sessions are read where the index cannot choose. */
const MOST_UNCHOSEN = 20;
/** A block comes with this many entries on each side, which give it its context. */
const MARGIN = 3;
const MAX_TITLE = 200;

/** The entries, from all of a repository's sessions, among which the answer to a request lies. */
export async function projectEntries(
  system: System,
  hosts: Host[],
  search: ProjectSearch,
): Promise<Searchable> {
  const { project, repository = await findRepository(system, project) } = search;
  const problems: string[] = [];
  const sources = await sourcesOf(system, hosts, { project, repository }, problems);
  try {
    return await fromIndex(system, makeSearchFolder(system, repository), sources, search, problems);
  } catch (error) {
    // As in a sandbox, or on a full disk.
    const latest = sources.filter(({ host }) => host === (search.host ?? host)).slice(0, MOST_UNCHOSEN);
    const read = await entriesOfSessions(latest);
    const note = `The index could not be used (${oneLine((error as Error).message)}), so at most the latest ${MOST_UNCHOSEN} sessions were searched.`;
    return { ...read, notes: [note] };
  }
}

/** All the entries of a few sessions. Nothing is stored. */
export async function entriesOfSessions(sources: Pick<Source, "id" | "open">[]): Promise<Searchable> {
  const [all, problems] = [[] as SearchedEntry[][], [] as string[]];
  for (const { id, open } of sources) {
    try {
      const { entries, first = id } = await readSource(await open());
      const task = taskOf(first, entries);
      all.push(entries.map((entry) => ({ ...entry, session: id, task })));
    } catch (error) {
      problems.push(`session ${id} was not searched: ${(error as Error).message}`);
    }
  }
  return { entries: inOrderOfTime(all), notes: [], problems };
}

async function fromIndex(
  system: System,
  folder: SearchFolder,
  sources: Source[],
  { request, host, goesOn, startBuilder }: ProjectSearch,
  problems: string[],
): Promise<Searchable> {
  const { sessions, left } = await updateIndex(system, folder, sources, { goesOn, problems });
  const notes: string[] = [];
  if (left) {
    await keepBuilding(system, folder, startBuilder);
    notes.push(
      `${formatCount(left)} of ${plural(sources.length, "session")}, the oldest, are still being indexed and were not searched. Ask again in a minute.`,
    );
  }
  const indexed = sources.flatMap((source) => {
    const session = sessions.get(source.name);
    return session && source.host === (host ?? source.host) ? { ...source, ...session } : [];
  });
  let blocks: FoundBlock[];
  if (request.id || parseQuery(request.query ?? "").terms.length) {
    blocks = await withIndex(system, folder.index, (index) => index.find(request, host));
  } else {
    const [end, chosen] =
      request.order === "first" ? ["earliest", indexed.toReversed()] : ["latest", indexed];
    blocks = chosen.slice(0, MOST_UNCHOSEN).map(({ name }) => ({ name, start: 0, end: Infinity }));
    if (indexed.length > blocks.length)
      notes.push(
        `This covers the ${end} ${blocks.length} of ${plural(indexed.length, "session")}. Words are searched for in all.`,
      );
  }
  return { entries: await entriesOfBlocks(system, folder, blocks, indexed), notes, problems };
}

async function keepBuilding(
  system: System,
  { builder }: SearchFolder,
  start: () => number | undefined,
): Promise<void> {
  const running = Number(await system.read(builder));
  if (running && system.processes?.isAlive(running)) return;
  await system.remove(builder);
  await system.create(builder, `${start() ?? ""}`);
}

/** @param sources The latest first. */
async function entriesOfBlocks(
  system: System,
  folder: SearchFolder,
  blocks: FoundBlock[],
  sources: Array<Omit<Source, "stamp"> & IndexedSession>,
): Promise<SearchedEntry[]> {
  const found: SearchedEntry[][] = [];
  for (const { name, id: session, task: first } of sources) {
    const own = blocks.filter((block) => block.name === name);
    if (!own.length) continue;
    const ofTask = sources.filter(({ task }) => task === first);
    const [latest, handoff] = [ofTask[0]?.id ?? session, ofTask.find((each) => each.handoff)?.handoff];
    const all = await readEntries(folder.entriesOf(name));
    const opening =
      first === session ? all : [...(await readEntries(folder.entriesOf(safeName(first)))), ...all];
    const prompt = opening.find((parse) => parse().kind === "prompt");
    const chosen = all.filter((_, index) =>
      own.some(({ start, end }) => index >= start - MARGIN && index < end + MARGIN),
    );

    // A later session of the task may have learned that a value is a secret.
    const head = latest === session ? undefined : await storedHead(system, latest);
    const masked = async (entries: JournalEntry[]) =>
      head ? ((await maskKnownValues(head, entries)) as JournalEntry[]) : entries;
    const task = taskOf(first, await masked(prompt ? [prompt()] : []));
    found.push(
      (await masked(chosen.map((parse) => parse()))).map((entry) => {
        const replacedBy = entry.kind === "handoff" && handoff && handoff !== entry.id ? handoff : undefined;
        return { ...entry, session, task, replacedBy };
      }),
    );
  }
  return inOrderOfTime(found);
}

/** A task is named by its first session and its first prompt. */
function taskOf(first: string, entries: JournalEntry[]): SearchedEntry["task"] {
  const title = oneLine(entries.find(({ kind }) => kind === "prompt")?.text ?? "", MAX_TITLE);
  return { id: shortId(first), title };
}

/** A fork's transcript repeats its parent's entries. They are listed under the last session given that has them. */
function inOrderOfTime(sessions: SearchedEntry[][]): SearchedEntry[] {
  const unique = new Map(sessions.flat().map((entry) => [entry.id, entry]));
  return [...unique.values()].sort((one, other) => one.at - other.at);
}
