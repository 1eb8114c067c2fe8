import type { SearchedEntry } from "./quote.ts";

/** A part of an entry's text, short enough that a dozen fit in one answer. */
export interface Passage {
  entry: SearchedEntry;
  /** The entry's place in the journal, from 1. */
  position: number;
  start: number;
  end: number;
}

const PASSAGE_CHARACTERS = 400;
/** How much of its command stands over a passage of output. */
export const COMMAND_SHOWN = 160;

/** Splits an entry where its paragraphs, lines or sentences end, and never inside one of the `phrases`. */
export function passagesOf(entry: SearchedEntry, position: number, phrases: RegExp[]): Passage[] {
  const { text } = entry;
  const passages: Passage[] = [];
  let start = 0;
  do {
    let end = endOfPart(text, start, PASSAGE_CHARACTERS);
    for (const phrase of phrases) {
      const found = phrase.exec(text.slice(start, end + PASSAGE_CHARACTERS));
      if (found && start + found.index < end) end = Math.max(end, start + found.index + found[0].length);
    }
    passages.push({ entry, position, start, end });
    start = end;
  } while (start < text.length);
  return passages;
}

/** Where to end a part of at most `most` characters: at the strongest break in its second half. */
export function endOfPart(text: string, start: number, most: number): number {
  if (text.length - start <= most) return text.length;
  const part = text.slice(start, start + most);
  for (const mark of ["\n\n", "\n", ". ", "。", " "]) {
    const index = part.lastIndexOf(mark);
    if (index > most / 2) return start + index + mark.length;
  }
  return start + most - (/[\ud800-\udbff]$/.test(part) ? 1 : 0);
}

export function textOf({ entry, start, end }: Passage): string {
  return entry.text.slice(start, end);
}
