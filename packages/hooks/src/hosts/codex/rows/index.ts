import { type Activity, estimateTokens } from "@context-guardian/core/internal";
import { timeOf } from "../../../pipeline/transcript/fields.ts";
import type { RowReader, TranscriptFormat } from "../../../state/transcript-format.ts";
import { fromAgentActivity, fromAgentMessage } from "./agents.ts";
import { callReader, fromPatch } from "./calls.ts";
import { countsBackwards, countsForwards } from "./counts.ts";
import { goalReader } from "./goals.ts";
import { earlierParts, turnStartedBy } from "./history.ts";
import { messageReader, notesIn, typedIn } from "./messages.ts";
import { itemOf, type Row, responseItem } from "./shapes.ts";

export function isCodexRow(value: unknown): boolean {
  const { type, payload } = (value ?? {}) as Row;
  return !!payload && /^(session_meta|response_item|event_msg|token_usage_record)$/.test(`${type}`);
}

/** Reads a rollout, as Codex calls its transcripts. */
export const codexFormat: TranscriptFormat = {
  name: "Codex",
  mayBeResponse: (start) => /"type": ?"(?:compacted|token_usage_record)"/.test(start),
  forwards,
  backwards,
  earlierParts,
};

function forwards(path: string): RowReader {
  const [counts, goals, calls, messages] = [countsForwards(), goalReader(), callReader(), messageReader()];
  /** A subagent's rollout opens with a copy of its parent's conversation. */
  let firstOwnRow = 0;

  function fromPayload(row: Row, at: number): Activity[] {
    if (row.type === "response_item") {
      const item = responseItem.safeParse(row.payload).data;
      if (!item)
        return [{ type: "unreadable", at, what: "messages in the transcript of this version of Codex" }];
      if (item.type === "agent_message") return fromAgentMessage(item, at);
      return item.call_id ? calls.fromResponseItem(item, row, at) : messages.fromResponseItem(item, row, at);
    }
    const item = itemOf(row);
    if (item)
      return [
        ...messages.fromItem(item, row, at),
        ...calls.fromItem(item, at),
        ...fromAgentActivity(item, at),
      ];
    const { type, turn_id, num_turns, error } = row.payload ?? {};
    const failure = type === "task_complete" && (error as { message?: unknown } | undefined)?.message;
    if (typeof failure === "string") return [{ type: "apiError", at, text: failure }];
    if (type === "task_started") messages.startTurn(turn_id);
    if (type === "thread_rolled_back") return [{ type: "rewind", at, turns: Number(num_turns) }];
    return type === "turn_aborted" ? [{ type: "interrupt", at }] : [];
  }

  return (value) => {
    const row = (value ?? {}) as Row;
    if (Number(row.ordinal) < firstOwnRow) return [];
    if (row.type === "session_meta") firstOwnRow = Number(row.payload?.subagent_history_start_ordinal) || 0;
    const at = timeOf(row);
    return [...turnStartedBy(row, path, at), ...counts(row, at), ...goals(row, at), ...fromPayload(row, at)];
  };
}

function backwards(): RowReader {
  const counts = countsBackwards();
  return (value) => {
    const row = (value ?? {}) as Row;
    const at = timeOf(row);
    return [...counts(row, at), ...addedBy(row, at)];
  };
}

/** What a row adds to the context, and the reply or patch that it reports. */
function addedBy(row: Row, at: number): Activity[] {
  const event = itemOf(row);
  if (event?.type === "AgentMessage") return messageReader().fromItem(event, row, at);
  if (row.type !== "response_item") return fromPatch(event ?? {}, at);
  const item = responseItem.safeParse(row.payload).data;
  if (!item) return [];
  if (item.call_id && item.type.endsWith("_output"))
    return [{ type: "result", at, id: item.call_id, tokens: estimateTokens(item.output) }];
  const prompt = typedIn(item, at);
  return prompt ? [prompt] : notesIn(item, at);
}
