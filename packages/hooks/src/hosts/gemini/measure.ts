import { estimateTokens, tokensInText } from "@context-guardian/core/internal";
import { countBeforeCompaction, unreportedCompaction } from "../../pipeline/transcript/compaction.ts";
import { rowsBackwards } from "../../pipeline/transcript/lines.ts";
import { measureOf } from "../../pipeline/transcript/measure.ts";
import { readTail } from "../../pipeline/transcript/tail.ts";
import type { AgentContext } from "../../state/context.ts";
import type { Measurement } from "../../state/measurement.ts";
import type { Payload } from "../shared/command-hook/payload.ts";
import { findLimits } from "./limit.ts";
import { geminiFormat } from "./rows/index.ts";

/** Gemini CLI shows the model no more of a command's output than this many characters. */
const MAX_OUTPUT = 40_000;
const REACH = 16 * 1024 * 1024;

/** Measures a context from its transcript's tail and, if there is one, the payload in hand. */
export async function measure(context: AgentContext, payload?: Payload): Promise<Measurement> {
  const { session } = context;
  const tail = readTail(session.transcript, geminiFormat);
  const model = tail.response?.model ?? session.model;
  const result = estimateTokens(resultOf(payload).llmContent);
  const most = payload?.tool_name === "run_shell_command" ? tokensInText(MAX_OUTPUT) : Infinity;
  const compactedAt = unreportedCompaction(context, session.transcript, geminiFormat);
  return measureOf(context, tail, {
    ...(await findLimits(context, model)),
    model,
    stepId: tail.calls[0] ?? tail.response?.id,
    // AfterAgent repeats a prompt that has long been counted.
    added:
      payload?.hook_event_name === "BeforeAgent" ? estimateTokens(payload.prompt) : Math.min(result, most),
    canRotate: true,
    compactedAt,
    compactedFrom: compactedAt && countBeforeCompaction(session.transcript, geminiFormat),
  });
}

export function resultOf(payload: Payload | undefined): { llmContent?: unknown; error?: unknown } {
  return (payload?.tool_response ?? {}) as object;
}

/** Whether the latest response has called a subagent that has not yet answered. */
export function awaitsSubagent(transcript: string): boolean {
  const read = geminiFormat.backwards();
  for (const row of rowsBackwards(transcript, REACH)) {
    const activities = read(row);
    if (activities.length) return activities.some((each) => each.type === "call" && each.call.agent);
  }
  return false;
}
