import { type Checkpoint, openCheckpoint } from "../checkpoint/checkpoint.ts";
import { replaceInRecord } from "../record/frame.ts";
import { cellOf, update } from "../store.ts";
import { changeJournal, mapOpenCalls, summariseAgain } from "./journal.ts";
import { type EntryLine, formatLines, hashOf, isEntry, type Line, mapTexts, parseLines } from "./line.ts";
import { checkpointCell, closePage, type JournalPlace, readLines, rewritePages } from "./pages.ts";
import { quoteReplacer } from "./quotes.ts";
import { inReadingOrder } from "./replay.ts";

export const FORGOTTEN = "[forgotten]";

const MAX_QUOTED_LINES = 500;

export type StoredEntry = Line & EntryLine;

/** What is to be removed: an entry, and its text wherever another quotes it. */
export interface Forgetting {
  entry: StoredEntry;
  /** Replaces the entry's text, and each line of a prompt or pin, in another text. */
  scrub(text: string): string;
}

/** All entries whose text is stored, also those that were taken back. */
export async function storedEntries(place: JournalPlace): Promise<StoredEntry[]> {
  const checkpoint = openCheckpoint(await checkpointCell(place).read());
  return inReadingOrder(await readLines(place, checkpoint)).filter(isEntry);
}

export function forgettingOf(entry: StoredEntry): Forgetting {
  const { id, kind, text, command = "" } = entry;
  // The lines of a handoff or of a command's output also stand in other entries in their own right.
  const lines = kind === "prompt" || kind === "pin" ? text.split("\n", MAX_QUOTED_LINES) : [];
  const replaceQuotes = quoteReplacer([text, command, ...lines], FORGOTTEN);
  return { entry, scrub: (other) => replaceQuotes(replaceInRecord(other, id, FORGOTTEN)) };
}

/** Format 1 kept no ids, so an entry that was migrated from it is recognised by its time. */
export function isSameEntry(one: StoredEntry, other: StoredEntry): boolean {
  if (one.id === other.id) return true;
  if (!(one.migrated || other.migrated) || one.kind !== other.kind || one.at !== other.at) return false;
  // A row that has been read again may be masked differently. But the library gave one time to many prompts.
  const wasReadAgain = !(one.migrated && other.migrated) && (one.migrated ?? other.migrated) === "time";
  return wasReadAgain || one.text === other.text;
}

/** The ids that must not be read in again, as far as the lines show them. */
export function forgottenIn(lines: Line[]): string[] {
  const wasChanged = (line: Line) => line.kind === "forgotten" || JSON.stringify(line).includes(FORGOTTEN);
  return lines.filter(wasChanged).map(({ id }) => id);
}

/** Applies `scrub` to each text in a JSON document. */
export function scrubJson(json: string, { scrub }: Forgetting): string {
  return JSON.stringify(JSON.parse(json, (_, value) => (typeof value === "string" ? scrub(value) : value)));
}

/** Removes an entry from one agent's journal, saved handoff and view. Its id stays, so that it is not read in again. */
export async function forgetIn(place: JournalPlace, forgetting: Forgetting): Promise<void> {
  if ((await checkpointCell(place).read()) !== undefined) {
    const checkpoint = await changeJournal(place, (current) => forgetInJournal(place, current, forgetting));
    // A damaged checkpoint is rebuilt from the pages and the transcript, so the pages must show what was forgotten.
    await closePage(place, checkpoint);
  }
  await update(cellOf(place.store, place.key, "handoff"), (saved) => saved && forgetting.scrub(saved));
  await update(cellOf(place.store, place.key, "view"), (view) => view && scrubJson(view, forgetting));
}

async function forgetInJournal(
  place: JournalPlace,
  checkpoint: Checkpoint,
  forgetting: Forgetting,
): Promise<void> {
  const { journal, cursor } = checkpoint;
  const forgotten = new Set([...journal.forgotten, forgetting.entry.id]);
  const rewrite = async (lines: Line[]) => {
    const rewritten = await Promise.all(lines.map((line) => scrubLine(line, forgetting, cursor === null)));
    for (const id of forgottenIn(rewritten)) forgotten.add(id);
    return rewritten;
  };
  await rewritePages(place, journal.pages, rewrite);
  journal.latest = formatLines(await rewrite(parseLines(journal.latest)));
  journal.forgotten = [...forgotten];
  await summariseAgain(place, checkpoint);
  await mapOpenCalls(checkpoint, forgetting.scrub);
}

/** @param keepsDigest For the library, which knows a prompt by the hash of its text as it was first kept. */
async function scrubLine(line: Line, { entry, scrub }: Forgetting, keepsDigest: boolean): Promise<Line> {
  const scrubbed = await mapTexts(line, scrub);
  if (!isEntry(line) || !isEntry(scrubbed)) return scrubbed;
  const isRepeat = line.kind === entry.kind && scrubbed.text.trim() === FORGOTTEN;
  if (!isRepeat && !isSameEntry(line, entry)) return scrubbed;
  const { id, at, from, migrated } = line;
  const digest = keepsDigest && line.kind === "prompt" ? hashOf(line.text) : undefined;
  return { id, at, from, migrated, kind: "forgotten", digest };
}
