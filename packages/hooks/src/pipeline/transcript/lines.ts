import { closeSync, fstatSync, openSync, readSync, statSync } from "node:fs";
import { digestOf } from "@context-guardian/core/internal";

const MARKED_BYTES = 4096;
const NEWLINE = 0x0a;
const CHUNK = { backwards: 64 * 1024, forwards: 1024 * 1024 };
/** Real rows reach several MB. One past this is skipped unread. */
export const MAX_ROW: number = 32 * 1024 * 1024;

/** A line's place in its file. Reading is put off, since a caller may not want a huge one. */
export interface Line {
  length: number;
  /** The text, or its first `most` bytes. */
  read(most?: number): string;
}

/** A row's JSON, or undefined if it is torn or holds NUL bytes. */
export function parseRow(text: string): unknown {
  try {
    return JSON.parse(text.trimStart());
  } catch {
    return undefined;
  }
}

/** A transcript may not exist yet, and a pipe in its place would never end. */
function open(path: string): number | undefined {
  return statSync(path, { throwIfNoEntry: false })?.isFile() ? openSync(path, "r") : undefined;
}

function readRange(file: number, start: number, length: number): string {
  const bytes = Buffer.allocUnsafe(length);
  return bytes.toString("utf8", 0, readSync(file, bytes, 0, length, start));
}

/**
 * A digest of the bytes just before `offset`. A file that was written afresh, and has grown past that offset
 * again, has another. Undefined if there is no file.
 */
export function markAtOffset(path: string, offset: number): string | undefined {
  const file = open(path);
  if (file === undefined) return undefined;
  try {
    return digestOf(readRange(file, Math.max(0, offset - MARKED_BYTES), Math.min(offset, MARKED_BYTES)));
  } finally {
    closeSync(file);
  }
}

/** Where to go on reading: at the `offset` that an earlier read reached, unless the file is no longer the same. */
export function offsetToRead(path: string, { offset, mark }: { offset: number; mark?: string }): number {
  return mark && (markAtOffset(path, offset) ?? mark) !== mark ? 0 : offset;
}

/** The lines of a file from the last to the first, as far back as `reach` bytes from byte `from`. */
export function* linesBackwards(path: string, reach: number, from: number = Infinity): Generator<Line> {
  const file = open(path);
  if (file === undefined) return;
  try {
    const line = (start: number, end: number): Line => ({
      length: end - start,
      read: (most = Infinity) => readRange(file, start, Math.min(most, end - start)),
    });
    const chunk = Buffer.allocUnsafe(CHUNK.backwards);
    const size = Math.min(from, fstatSync(file).size);
    let [end, position] = [size, size];
    while (position > 0 && size - position < reach) {
      const length = Math.min(chunk.length, position);
      position -= length;
      readSync(file, chunk, 0, length, position);
      for (let at = length; at > 0; ) {
        at = chunk.lastIndexOf(NEWLINE, at - 1);
        if (at < 0) break;
        if (position + at + 1 < end) yield line(position + at + 1, end);
        end = position + at;
      }
    }
    if (position === 0 && end > 0) yield line(0, end);
  } finally {
    closeSync(file);
  }
}

/** The same lines, parsed. A torn row comes as undefined, and one past `MAX_ROW` is left out. */
export function* rowsBackwards(path: string, reach: number): Generator<unknown> {
  for (const line of linesBackwards(path, reach)) if (line.length <= MAX_ROW) yield parseRow(line.read());
}

/**
 * Streams the rows from byte `offset` on, and returns the offset to go on from. A last row that is still being
 * written is left for then. A file that has shrunk below `offset` is read from its start. `visit` also
 * gets the offset after the row, and may return "stop".
 */
export function forEachRow(
  path: string,
  offset: number,
  visit: (row: unknown, end: number) => unknown,
): number {
  const file = open(path);
  if (file === undefined) return offset;
  try {
    const chunk = Buffer.allocUnsafe(CHUNK.forwards);
    const { size } = fstatSync(file);
    let start = offset > size ? 0 : offset;
    const rowUpTo = (end: number, text = () => readRange(file, start, end - start)) =>
      end > start && end - start <= MAX_ROW ? parseRow(text()) : undefined;
    for (let position = start; position < size; position += chunk.length) {
      const bytes = chunk.subarray(
        0,
        readSync(file, chunk, 0, Math.min(chunk.length, size - position), position),
      );
      for (let at = bytes.indexOf(NEWLINE); at >= 0; at = bytes.indexOf(NEWLINE, at + 1)) {
        const inChunk = start >= position ? () => bytes.toString("utf8", start - position, at) : undefined;
        const row = rowUpTo(position + at, inChunk);
        start = position + at + 1;
        if (row !== undefined && visit(row, start) === "stop") return start;
      }
    }
    const last = rowUpTo(size);
    if (last === undefined) return start;
    visit(last, size);
    return size;
  } finally {
    closeSync(file);
  }
}
