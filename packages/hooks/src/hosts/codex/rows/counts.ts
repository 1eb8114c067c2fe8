import type { Activity } from "@context-guardian/core/internal";
import * as z from "zod/mini";
import { maybeText } from "../../../pipeline/transcript/fields.ts";
import type { Row } from "./shapes.ts";

// Newer versions write a `token_usage_record` as each response ends. All versions write a `token_count` event
// once the step's tools have answered, and up to at least 0.150 that is the only count.

const usage = z.object({ input_tokens: z.number(), output_tokens: z.number() });
const usageRecord = z.object({ response_id: maybeText, model: maybeText, usage });
const STEP_TOTAL = "total-";
const NEARLY_FULL = 0.8;

type Response = Extract<Activity, { type: "response" }>;

/** Whether a response's count came from a `token_count` event. */
export function isStepTotal(responseId: string | undefined): boolean {
  return !!responseId?.startsWith(STEP_TOTAL);
}

function fromUsageRecord({ type, payload }: Row, at: number): Response | undefined {
  const record = type === "token_usage_record" && usageRecord.safeParse(payload).data;
  if (!record) return undefined;
  const { response_id: id = `${at}`, model = "", usage } = record;
  return { type: "response", at, id, model, used: usage.input_tokens, output: usage.output_tokens };
}

/** The event is repeated at times, with the same running total. After a compaction or rewind its input is zero. */
function fromTokenCount({ payload }: Row, at: number): Response | undefined {
  if (payload?.type !== "token_count") return undefined;
  const info = payload.info as {
    last_token_usage?: unknown;
    total_token_usage?: { total_tokens?: unknown };
  } | null;
  const last = usage.safeParse(info?.last_token_usage).data;
  if (!last?.input_tokens) return undefined;
  const id = STEP_TOTAL + (info?.total_token_usage?.total_tokens ?? at);
  return { type: "response", at, id, model: "", used: last.input_tokens, output: last.output_tokens };
}

/** The row tells neither what started a compaction nor at what count. */
function compactionOf({ payload }: Row, at: number, lastResponse?: string, automatic = true): Activity {
  const summariser = maybeText.parse(payload?.compaction_response_id) ?? lastResponse;
  return { type: "compaction", at, automatic, tokens: null, summariser };
}

/**
 * Newer versions mark a turn that has a prompt. In older ones, a compaction before the prompt looks just like
 * /compact, and is taken to be automatic if the context is nearly full.
 */
function isBareTurn({ payload }: Row, last: Response | undefined): boolean {
  const isNearlyFull = (last?.used ?? 0) >= Number(payload?.model_context_window) * NEARLY_FULL;
  return !payload?.turn_attribution && !isNearlyFull;
}

export function countsForwards(): (row: Row, at: number) => Activity[] {
  let last: Response | undefined;
  let model = "";
  /** /compact is a turn of its own, in which nothing else has happened. */
  let mayBeManual = false;
  return (row, at) => {
    if (row.type === "turn_context") model = maybeText.parse(row.payload?.model) ?? model;
    if (row.payload?.type === "task_started") mayBeManual = isBareTurn(row, last);
    else mayBeManual &&= row.type !== "turn_context";
    // A summary that OpenAI's servers wrote has no text here, and no count of its own.
    if (row.type === "compacted")
      return [
        compactionOf(
          row,
          at,
          row.payload?.message && isStepTotal(last?.id) ? last?.id : undefined,
          !mayBeManual,
        ),
      ];
    const hasRecords = last && !isStepTotal(last.id);
    const response = fromUsageRecord(row, at) ?? (hasRecords ? undefined : fromTokenCount(row, at));
    if (!response) return [];
    last = { ...response, model: response.model || model };
    return [last];
  };
}

/**
 * A `token_count` follows tool output that it does not include. So it is held back until the response's own rows
 * are reached, and dropped if a usage record turns up first.
 */
export function countsBackwards(): (row: Row, at: number) => Activity[] {
  let held: Response | undefined;
  let hasRecords = false;
  return (row, at) => {
    if (row.type === "compacted") return [compactionOf(row, at)];
    const record = fromUsageRecord(row, at);
    hasRecords ||= !!record;
    if (hasRecords) return record ? [record] : [];
    held ??= fromTokenCount(row, at);
    const { type, role } = row.payload ?? {};
    const isFromModel = row.type === "response_item" && (role === "assistant" || `${type}`.endsWith("_call"));
    if (!held || !(isFromModel || type === "task_started")) return [];
    const response = held;
    held = undefined;
    return [response];
  };
}
