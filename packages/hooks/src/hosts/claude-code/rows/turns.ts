import type { Activity } from "@context-guardian/core/internal";
import { type Block, type Row, textsOf } from "./shapes.ts";

// A rewind, or Esc before the answer, writes no row. It shows in the next thing that the user does, whose first
// row has the same parent as the turn that was taken back. Parallel tool results and hook output share parents
// too, so only rows that can open a turn are compared.

/** The turn that a row opens, if it opens one. */
export function turnStartedBy(row: Row, at: number): Activity[] {
  if (!row.uuid || !opensTurn(row)) return [];
  // A compaction starts a new chain of parents, and names the old one's end separately.
  const parent = row.subtype === "compact_boundary" ? row.logicalParentUuid : row.parentUuid;
  const isFirst = parent === null && row.subtype !== "compact_boundary";
  return [{ type: "turn", at, id: row.uuid, parent: (isFirst ? row.sessionId : parent) ?? undefined }];
}

function opensTurn(row: Row): boolean {
  if (row.type === "user") return isUserAction(row);
  // /goal writes this row before its own.
  if (row.type === "attachment") return row.attachment?.type === "goal_status" && !!row.attachment.sentinel;
  if (row.subtype === "local_command") return true;
  // "Summarize from here" also continues from an earlier row, but takes nothing back.
  const { trigger, messagesSummarized } = row.compactMetadata ?? {};
  return trigger === "manual" && messagesSummarized === undefined;
}

function isUserAction(row: Row): boolean {
  const { message, isMeta, isCompactSummary } = row as {
    message?: { content?: string | Block[] };
    isMeta?: unknown;
    isCompactSummary?: unknown;
  };
  const content = message?.content;
  if (isCompactSummary || (Array.isArray(content) && content.some((block) => block?.tool_use_id)))
    return false;
  const [text = ""] = textsOf(content);
  // A command such as /model is introduced by a caveat.
  if (isMeta) return /^(?:<local-command-caveat>|Caveat: )/.test(text);
  return !text.startsWith("[Request interrupted by user");
}
