import type { Activity } from "@context-guardian/core/internal";
import type { Session } from "../../sessions/session.ts";
import { linesBackwards, MAX_ROW, parseRow } from "../../transcript/lines.ts";
import { claudeFormat } from "./rows/index.ts";
import type { Row } from "./rows/shapes.ts";

const REACH = 64 * 1024 * 1024;

/**
 * A rewind shows in the transcript only with the next turn, which is too late if /compact or /clear comes first.
 * There the mod notes the conversation's last messages, and any prompt written after them has been taken back.
 */
export function unwrittenRewind({ transcript, lastMessages }: Session): Activity | undefined {
  if (!lastMessages) return undefined;
  const { at, ids } = lastMessages;
  const read = claudeFormat(false).backwards();
  let to: string | undefined;
  const rewind = (): Activity | undefined => (to ? { type: "rewind", at, to } : undefined);
  for (const line of linesBackwards(transcript, REACH)) {
    const row = (line.length > MAX_ROW ? undefined : parseRow(line.read())) as Row | undefined;
    if (row?.type !== "user" && row?.type !== "assistant") continue;
    if (Date.parse(`${row.timestamp}`) > at) return undefined;
    if (ids.includes(`${row.uuid}`)) return rewind();
    if (read(row).some(({ type }) => type === "prompt" || type === "goal")) to = row.uuid;
  }
  // With no messages left, the user went back to before the first prompt.
  return ids.length ? undefined : rewind();
}
