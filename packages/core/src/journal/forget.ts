// The two ways to forget. Withdrawing takes one entry out and changes no other. Erasing removes a value wherever it
// stands. Each is described here as a `Removal`, which a journal and the files beside it are then put through.

import { hashOf } from "../hash.ts";
import { withoutEntry } from "../messages/frame.ts";
import { SHORTEST_VALUE, withFingerprints } from "./fingerprints.ts";
import type { Lasting } from "./head.ts";
import { type EntryLine, isEntry, type Line, mapTexts } from "./line.ts";
import { isSameEntry } from "./migration.ts";
import { quoteReplacer } from "./quotes.ts";

export const FORGOTTEN = "[forgotten]";

/** A shorter text, such as "yes" or "}", stands in other places by chance. */
const LEAST_QUOTE = 12;
const MAX_QUOTED_LINES = 500;
const MAX_VALUE = 64 * 1024;

/** What must not be read in again. */
export type Forgotten = Pick<Lasting, "withdrawn" | "erased">;

export interface Removal {
  /** A quick test of stored JSON: false if none of its lines can need a change. */
  mayBeIn(stored: string): boolean;
  fromLine(line: Line): Line | Promise<Line>;
  /** For a text that we made from the journal, such as a record or a report. */
  fromCopy(text: string): string;
  /** For what the agent wrote and is no line: a saved handoff, or a call that still runs. `masked` is as a line has it. */
  fromOriginal(text: string, masked?: string): string;
  /** What must not be read in again, with this added. */
  addTo(forgotten: Forgotten): Forgotten;
}

export interface Withdrawal extends Removal {
  /** Undefined if its text has gone already, and only the rest is left to do. */
  entry: EntryLine | undefined;
  /** The ids of the other entries that repeat its words. They stay as they are. */
  quotedBy: string[];
}

/** Withdraws one of `lines`, which may also have been taken back. Undefined if none has that id. */
export function withdrawalOf(id: string, lines: Line[], wasWithdrawn = false): Withdrawal | undefined {
  const named = lines.filter((line) => line.id === id && (isEntry(line) || line.kind === "forgotten"));
  if (!named.length && !wasWithdrawn) return undefined;
  const entries = lines.filter(isEntry);
  const same = entries.filter((line) => named.some((each) => isSameEntry(each, line)));
  const ids = new Set([id, ...same.map((line) => line.id)]);
  const [entry] = same;

  const own = entry ? partsOf(entry).filter((part) => part.trim().length >= LEAST_QUOTE) : [];
  const withoutOwn = quoteReplacer(own, FORGOTTEN);
  const quotes = (text = "") => withoutOwn(text) !== text;
  const quoting = entries.filter((line) => !ids.has(line.id) && (quotes(line.text) || quotes(line.command)));
  const withoutQuotes = quoteReplacer(own, FORGOTTEN, quoting.flatMap(partsOf).filter(quotes));
  return {
    entry,
    quotedBy: [...new Set(quoting.map((line) => line.id))],
    mayBeIn: (stored) => [...ids].some((each) => stored.includes(`"${each}`)),
    fromLine(line) {
      if (!ids.has(line.id) || !isEntry(line)) return line;
      // The library knows a prompt by this hash when its caller passes it again.
      const digest = line.kind === "prompt" ? hashOf(line.text) : undefined;
      return { id: line.id, at: line.at, from: line.from, kind: "forgotten", digest };
    },
    fromCopy: (text) =>
      text && text === entry?.text.trim() ? FORGOTTEN : withoutQuotes(withoutEntry(text, id, FORGOTTEN)),
    fromOriginal: (text, masked = text) => (entry?.kind === "handoff" && masked === entry.text ? "" : text),
    addTo: ({ withdrawn, erased }) => ({ withdrawn: [...new Set([...withdrawn, ...ids])], erased }),
  };
}

/** A record may show a text whole, or some of its lines. */
function partsOf({ text, command = "" }: EntryLine): string[] {
  return [text, command, ...text.split("\n", MAX_QUOTED_LINES)];
}

/** Erases a value, and each long line of it. */
export function erasureOf(given: string): Removal {
  const value = given.trim().replaceAll("\r\n", "\n");
  if (value.length < SHORTEST_VALUE || value.length > MAX_VALUE)
    throw new RangeError(
      `Nothing was erased: the text must have from ${SHORTEST_VALUE} to 65,536 characters.`,
    );
  const lines = value.split("\n").map((line) => line.trim());
  const plain = [value, ...lines.filter((line) => line.length >= LEAST_QUOTE)];
  // A tool's input is often kept as JSON.
  const values = [...new Set([...plain, ...plain.map((each) => JSON.stringify(each).slice(1, -1))])];
  const words = plain.map(longestWordAtStart);
  const replace = quoteReplacer(values, FORGOTTEN);
  return {
    mayBeIn: (stored) => words.some((word) => stored.includes(word)),
    fromLine: (line) => scrubLine(line, replace),
    fromCopy: replace,
    fromOriginal: (text) => replace(text),
    addTo: ({ withdrawn, erased }) => ({ withdrawn, erased: withFingerprints(erased, values) }),
  };
}

/** It reads the same in JSON, and is also in a quote whose end has been cut off. */
function longestWordAtStart(value: string): string {
  const words = value.slice(0, 16).match(/[^\s"\\\p{C}]+/gu) ?? [];
  return words.reduce((longest, word) => (word.length > longest.length ? word : longest), "");
}

/** Unlike masking, erasing also changes the path of an edit. */
export function scrubLine(line: Line, scrub: (text: string) => string): Line | Promise<Line> {
  return line.kind === "edit" ? { ...line, text: scrub(line.text) } : mapTexts(line, scrub);
}

/** Applies `scrub` to each text in a JSON document. One that needs no change is returned as it is. */
export function scrubJson(json: string, scrub: (text: string) => string): string {
  const scrubbed = JSON.stringify(
    JSON.parse(json, (_, value) => (typeof value === "string" ? scrub(value) : value)),
  );
  return scrubbed === JSON.stringify(JSON.parse(json)) ? json : scrubbed;
}
