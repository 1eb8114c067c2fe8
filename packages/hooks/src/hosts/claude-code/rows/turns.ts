import type { Activity } from "@context-guardian/core/internal";
import { type Block, type Row, textsOf } from "./shapes.ts";

// A rewind, or Esc before the answer, writes no row. It shows in the next thing that the user does, whose first
// row has the same parent as the turn that was taken back. Parallel tool results and hook output share parents
// too, so only rows that lead to a turn are compared.

/** Reports each turn with the row that it goes on from. It must be given every row, in order. */
export function turnReader(): (row: Row, at: number) => Activity[] {
  let previous: string | undefined;
  /** A notice or hook output that left the chain, if only such rows have followed it. It may lead to a prompt. */
  let branchStart: Row | undefined;
  return (row, at) => {
    if (!row.uuid) return [];
    const leadIn = parentOf(row) === previous ? branchStart : undefined;
    const isBranching = parentOf(row) !== previous && (row.parentUuid || row.subtype === "informational");
    const isTurn = opensTurn(row);
    const isAside = !isTurn && row.type !== "user" && row.type !== "assistant";
    branchStart = isAside ? (isBranching ? row : leadIn) : undefined;
    previous = row.uuid;
    // A rewind to a copy takes back the original, which only the mod can tell: see `unwrittenRewind`.
    if (!isTurn || row.copyOf) return [];
    return [leadIn ?? [], row]
      .flat()
      .map((each) => ({ type: "turn", at, id: `${each.uuid}`, parent: parentOf(each) }));
  };
}

function parentOf({ subtype, parentUuid, logicalParentUuid, sessionId }: Row): string | undefined {
  // A compaction starts a new chain of parents, and names the old one's end separately.
  if (subtype === "compact_boundary") return logicalParentUuid ?? undefined;
  return parentUuid === null ? sessionId : parentUuid;
}

function opensTurn(row: Row): boolean {
  if (row.type === "user") return isUserAction(row);
  // /goal writes this row before its own.
  if (row.type === "attachment") return row.attachment?.type === "goal_status" && !!row.attachment.sentinel;
  return row.subtype === "local_command" || isWholeManualCompaction(row);
}

/** /compact, and not "Summarize from here", which also continues from an earlier row but takes nothing back. */
export function isWholeManualCompaction(row: Row): boolean {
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
