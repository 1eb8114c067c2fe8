import type { Checkpoint } from "../checkpoint/checkpoint.ts";
import { replaceInRecord } from "../record/frame.ts";
import { cellOf, update } from "../store.ts";
import { changeJournal, summariseAgain } from "./journal.ts";
import { type EntryLine, formatLines, hashOf, isEntry, type Line, mapTexts, parseLines } from "./line.ts";
import { checkpointCell, type JournalPlace, readLines, rewritePages } from "./pages.ts";
import { inReadingOrder } from "./replay.ts";

export const FORGOTTEN = "[forgotten]";

/** A shorter text, such as "yes" or "}", stands in other places by chance. */
const LEAST_QUOTE = 12;
const MAX_QUOTED_LINES = 500;

/** What is to be removed: an entry, and its text wherever another quotes it. */
export interface Forgetting {
  entry: Line & EntryLine;
  /** Replaces the entry's text, and each line of a prompt or pin, in another text. */
  scrub(text: string): string;
}

/** Finds an entry by its id, also one that was taken back, whose text is still stored. */
export async function findForgetting(
  place: JournalPlace,
  checkpoint: Checkpoint,
  id: string,
): Promise<Forgetting | undefined> {
  const entry = inReadingOrder(await readLines(place, checkpoint)).find((line) => line.id === id);
  if (!entry || !isEntry(entry)) return undefined;
  // The lines of a handoff or of a command's output also stand in other entries in their own right.
  const lines =
    entry.kind === "prompt" || entry.kind === "pin" ? entry.text.split("\n", MAX_QUOTED_LINES) : [];
  const quotes = [entry.text, entry.command ?? "", ...lines]
    .map((quote) => quote.trim())
    .filter((quote) => quote.length >= LEAST_QUOTE || /^(?=.*\d)(?=.*[a-z])\S{6,}$/i.test(quote));
  const scrub = (text: string) =>
    quotes.reduce((rest, quote) => rest.replaceAll(quote, FORGOTTEN), replaceInRecord(text, id, FORGOTTEN));
  return { entry, scrub };
}

/** Applies `scrub` to each text in a JSON document. */
export function scrubJson(json: string, { scrub }: Forgetting): string {
  return JSON.stringify(JSON.parse(json, (_, value) => (typeof value === "string" ? scrub(value) : value)));
}

/** Removes an entry from one agent's journal, saved handoff and view. Its id stays, so that it is not read in again. */
export async function forgetIn(place: JournalPlace, forgetting: Forgetting): Promise<void> {
  const { entry, scrub } = forgetting;
  // A prompt of format 1 is the same row under another id.
  const isCopy = (line: Line) =>
    line.migrated && line.kind === entry.kind && line.at === entry.at && line.at > 0;
  const changed = new Set([entry.id]);
  const rewrite = async (lines: Line[], keepsDigest: boolean) => {
    const rewritten: Line[] = [];
    for (const line of lines) {
      const { id, at, from, migrated } = line;
      const scrubbed = await mapTexts(line, (text) => {
        const left = scrub(text);
        if (left !== text) changed.add(id);
        return left;
      });
      const isRepeat =
        scrubbed.kind === entry.kind && isEntry(scrubbed) && scrubbed.text.trim() === FORGOTTEN;
      // The library knows a prompt by the hash of its text as it was first kept.
      const digest = keepsDigest && line.kind === "prompt" ? hashOf(line.text) : undefined;
      const isGone = isEntry(line) && (id === entry.id || isCopy(line) || isRepeat);
      rewritten.push(isGone ? { id, at, from, migrated, kind: "forgotten", digest } : scrubbed);
    }
    return rewritten;
  };

  if ((await checkpointCell(place).read()) !== undefined) {
    await changeJournal(place, async (checkpoint) => {
      const { journal, open } = checkpoint;
      const isLibrary = checkpoint.cursor === null;
      await rewritePages(place, journal.pages, (lines) => rewrite(lines, isLibrary));
      journal.latest = formatLines(await rewrite(parseLines(journal.latest), isLibrary));
      journal.forgotten = [...new Set([...journal.forgotten, ...changed])];
      await summariseAgain(place, checkpoint);
      for (const call of open) {
        call.command &&= scrub(call.command);
        call.input &&= scrub(call.input);
        if (call.agent) call.agent.description = scrub(call.agent.description);
      }
    });
  }
  await update(cellOf(place.store, place.key, "handoff"), (saved) => saved && scrub(saved));
  await update(cellOf(place.store, place.key, "view"), (view) => view && scrubJson(view, forgetting));
}
