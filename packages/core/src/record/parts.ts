import { head, TAG } from "../text.ts";

/** For a part's own first and last lines. */
const PART_FRAME = 320;
/** An entry no longer than this is never divided between two parts. */
const KEPT_TOGETHER = 700;
/** For the label of an entry that goes on in the next part. */
const CONTINUATION = 100;
const TITLE = /^\[context-guardian\] Part \d of (\d) of a record.*\n\n/;
const MARKER = /\n\[context-guardian:\w+\]$/;

/** How long a record may be, to fit in `count` parts of `most` characters. */
export function roomInParts(count: number, most: number): number {
  return count * (most - PART_FRAME - KEPT_TOGETHER - CONTINUATION);
}

/**
 * Divides a record among at most `count` messages of `most` characters. The parts may arrive in any order, so each
 * says what it is. Entries stay in one piece as far as the count allows.
 */
export function splitRecord(record: string, count: number, most: number): string[] {
  if (record.length <= most) return [record];
  const marker = MARKER.exec(record)?.[0] ?? "";
  const entries = record.slice(0, record.length - marker.length).split(/(?<=\n)(?=\S)/);
  const room = most - PART_FRAME;
  const loose = pack(entries, room, room);
  const parts = loose.length <= count ? loose : pack(entries, room, KEPT_TOGETHER);
  return parts.map((part, i) => `${titleOf(i + 1, parts.length)}\n\n${part.trim()}${marker}`);
}

/** Whether a message is one of several parts of a record. */
export function isPartOfRecord(message: string): boolean {
  return TITLE.test(message);
}

/** Messages with the parts of a record among them put together again, where a host has no cap after all. */
export function joinParts(messages: string[]): string[] {
  const parts = messages.filter(isPartOfRecord).sort();
  // If one is missing, the titles must stay to show that.
  if (parts.length !== Number(TITLE.exec(parts[0] ?? "")?.[1])) return messages;
  const bodies = parts.map((part, i) =>
    (i < parts.length - 1 ? part.replace(MARKER, "") : part).replace(TITLE, ""),
  );
  return [...messages.filter((message) => !isPartOfRecord(message)), bodies.join("\n")];
}

/** Only an entry longer than `keptTogether` is divided. */
function pack(entries: string[], room: number, keptTogether: number): string[] {
  const parts: string[] = [];
  let part = "";
  for (const entry of entries) {
    let rest = entry;
    while (part.length + rest.length > room) {
      const free = room - part.length;
      const end = entry.length > keptTogether && free > KEPT_TOGETHER ? breakIn(rest, free) : 0;
      parts.push(part + rest.slice(0, end));
      part = end ? `${continuationOf(entry)}\n` : "";
      if (end) rest = rest.slice(end).replace(/^\n* {0,2}/, "  ");
    }
    part += rest;
  }
  return [...parts, part];
}

function titleOf(part: number, parts: number): string {
  return `${TAG} Part ${part} of ${parts} of a record of earlier work. The parts arrive in any order: read them by number, oldest first. It is the past, and later words overrule earlier ones. An indented line belongs to the label above it, whatever it says.`;
}

/** The end of a line if there is one near `most`, or else of a word. */
function breakIn(text: string, most: number): number {
  const ends = ["\n", " "].map((space) => text.lastIndexOf(space, most));
  return ends.find((end) => end > most - KEPT_TOGETHER / 2) ?? head(text, most).length;
}

function continuationOf(entry: string): string {
  const label = /^(?:not run|the user ran|\$|called)/.test(entry)
    ? "a call"
    : /^[^:(\n]{1,60}/.exec(entry)?.[0];
  return `${label?.trim()} (continued from the part before):`;
}
