import type { Activity } from "@context-guardian/core/internal";
import { rowsBackwards } from "../../pipeline/transcript/lines.ts";
import type { AgentContext } from "../../state/context.ts";
import type { Session } from "../../state/session.ts";
import { claudeFormat } from "./rows/index.ts";
import type { Row } from "./rows/shapes.ts";
import { isWholeManualCompaction } from "./rows/turns.ts";
import { claudeFields } from "./session-fields.ts";

// A rewind shows in the transcript only with the next turn, which is too late if /compact or /clear comes first.

const REACH = 64 * 1024 * 1024;

/** The mod notes the conversation's last messages before a reset. Any prompt written after them was taken back. */
export function unwrittenRewind(session: Session): Activity | undefined {
  const [{ transcript }, { lastMessages }] = [session, claudeFields.of(session)];
  if (!lastMessages) return undefined;
  const { at, ids } = lastMessages;
  const isRequest = requestTest();
  let to: string | undefined;
  const rewind = (): Activity | undefined => (to ? { type: "rewind", at, to } : undefined);
  for (const row of rowsBackwards(transcript, REACH) as Iterable<Row | undefined>) {
    if (row?.type !== "user" && row?.type !== "assistant") continue;
    if (Date.parse(`${row.timestamp}`) > at) return undefined;
    if (ids.includes(`${row.uuid}`)) return rewind();
    if (isRequest(row)) to = row.copyOf ?? row.uuid;
  }
  // With no messages left, the user went back to before the first prompt.
  return ids.length ? undefined : rewind();
}

/**
 * Without the mod's note, the rewind shows only once the record has been given: the compaction's row goes on from
 * an earlier row than the last prompt. True only until the model next answers.
 */
export function recordMissedRewind({ session, agent }: AgentContext): boolean {
  if (agent) return false;
  const isRequest = requestTest();
  let lastKept: string | undefined;
  let hasSkipped = false;
  for (const row of rowsBackwards(session.transcript, REACH) as Iterable<Row | undefined>) {
    if (!row) continue;
    if (!lastKept) {
      if (row.type === "assistant") return false;
      if (row.subtype !== "compact_boundary") continue;
      if (!isWholeManualCompaction(row) || !row.logicalParentUuid) return false;
      lastKept = row.logicalParentUuid;
    } else if (row.uuid === lastKept) return hasSkipped;
    else if (isRequest(row)) {
      if (Date.parse(`${row.timestamp}`) <= (claudeFields.of(session).lastMessages?.at ?? 0)) return false;
      hasSkipped = true;
    }
  }
  return false;
}

/** Tells whether a row holds a prompt or a goal. It must be given the rows last first. */
function requestTest(): (row: Row) => boolean {
  const read = claudeFormat(false).backwards();
  return (row) => read(row).some(({ type }) => type === "prompt" || type === "goal");
}
