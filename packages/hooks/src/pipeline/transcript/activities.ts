import type { Activity } from "@context-guardian/core/internal";
import { basename } from "../../runtime/path.ts";
import type { TranscriptFormat } from "../../state/transcript-format.ts";
import { forEachRow, markAtOffset, offsetToRead } from "./lines.ts";

/** How far a transcript has been read. */
export interface Position {
  transcript: string;
  offset: number;
  mark?: string;
}

/** Some rows make sense only after the ones just before them, so this many bytes are read again, silently. */
const LOOK_BACK = 256 * 1024;
/** A host writes fewer rows than this before the conversation starts. */
const MAX_OPENING_ROWS = 30;
/** Every host's header and bookkeeping rows have one of these. */
const OPENING_FIELDS = ["sessionId", "payload", "messageId", "leafUuid"];

/** Passes to `visit` what has happened since `position`, or since the start, and returns where to go on from. */
export function forEachActivity(
  path: string,
  format: TranscriptFormat,
  visit: (activity: Activity) => void,
  position?: Position,
): Position {
  // Claude Code moves the file to another folder when the agent enters a worktree.
  const isPartlyRead = (file: string) => !!position && basename(position.transcript) === basename(file);
  const earlier = isPartlyRead(path) ? [] : (format.earlierParts?.(path) ?? []);
  const parts = [...earlier, { path, end: Infinity }];
  const current = parts.findIndex((part) => isPartlyRead(part.path));
  let offset = 0;
  for (const [index, part] of parts.entries()) {
    if (index >= current)
      offset = readPart(
        part,
        position && index === current ? offsetToRead(part.path, position) : 0,
        format,
        visit,
      );
  }
  return { transcript: path, offset, mark: markAtOffset(path, offset) ?? position?.mark };
}

function readPart(
  { path, end }: { path: string; end: number },
  from: number,
  format: TranscriptFormat,
  visit: (activity: Activity) => void,
): number {
  const read = format.forwards(path);
  const seen = { rows: 0, familiarRows: 0, activities: 0 };
  const visitRow = (row: unknown, rowEnd: number) => {
    if (rowEnd > end) return "stop";
    const activities = read(row);
    if (rowEnd <= from) return undefined;
    seen.rows++;
    if (looksLikeOpeningRow(row)) seen.familiarRows++;
    seen.activities += activities.length;
    for (const activity of activities) visit(activity);
    return undefined;
  };
  const offset = forEachRow(path, Math.max(0, from - LOOK_BACK), visitRow);
  // A file that has shrunk was written afresh, though a cursor of an earlier release has no mark to show it.
  if (offset < from && end === Infinity) return offset ? readPart({ path, end }, 0, format, visit) : from;
  if (from || !offset || seen.activities) return offset;

  if (!seen.familiarRows || seen.rows > MAX_OPENING_ROWS)
    visit({ type: "unreadable", at: Date.now(), what: `${format.name}'s transcript ${basename(path)}` });
  // Nothing was taken from the file, so it is judged as a whole next time too.
  return 0;
}

function looksLikeOpeningRow(row: unknown): boolean {
  return typeof row === "object" && !!row && OPENING_FIELDS.some((field) => field in row);
}
