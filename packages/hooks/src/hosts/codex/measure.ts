import { couldMatter, digestOf, estimateTokens } from "@context-guardian/core/internal";
import { unreportedCompaction } from "../../pipeline/transcript/compaction.ts";
import { couldLagMatter, measureWithRetries } from "../../pipeline/transcript/lag.ts";
import { linesBackwards } from "../../pipeline/transcript/lines.ts";
import { measureOf } from "../../pipeline/transcript/measure.ts";
import { readTail } from "../../pipeline/transcript/tail.ts";
import type { AgentContext } from "../../state/context.ts";
import type { Measurement } from "../../state/measurement.ts";
import { isStartedByRun } from "../../state/open-context.ts";
import type { Payload } from "../shared/command-hook/payload.ts";
import { earlierReasoning, isMidTurn, tokenBudget } from "./context-rows.ts";
import { findLimits } from "./limit.ts";
import { isStepTotal } from "./rows/counts.ts";
import { codexFormat } from "./rows/index.ts";

/** Codex shows the model no more of one tool's output. */
const MAX_RESULT_TOKENS = 12_000;
const REACH = 16 * 1024 * 1024;
/** Holds a row's type, and a marker row's window. */
const ROW_START = 2048;
/** With a token budget, Codex speaks up 6,144 tokens before its limit. Its estimate of a result may be above ours. */
const BUDGET_MARGIN = 6144 + 2000;

export function transcriptOf({ session, agent }: AgentContext): string {
  return agent ? (session.agentTranscripts?.[agent] ?? "") : session.transcript;
}

/** Measures a context from its rollout's tail and, if there is one, the payload in hand. */
export function measure(context: AgentContext, payload?: Payload): Promise<Measurement> {
  const path = transcriptOf(context);
  const measureNow = async () => {
    const { id, window, isCounted } = currentStep(path);
    const tail = readTail(path, codexFormat);
    const result = Math.min(estimateTokens(payload?.tool_response), MAX_RESULT_TOKENS);
    const { midTurn, ...limits } = await findLimits(context, window);
    const measured = await measureOf(context, tail, {
      ...limits,
      surcharge: earlierReasoning(path),
      model: payload?.model || tail.response?.model,
      stepId: id,
      added: estimateTokens(payload?.prompt) + result,
      canRotate: !context.agent && isStartedByRun(context.system, context.session),
      // No SessionStart follows a subagent's compaction, nor one after which the user quits.
      compactedAt: unreportedCompaction(context, path, codexFormat),
    });
    const { reading } = measured;
    const budget = couldMatter(context.snapshot, reading, 0, context.policy) ? tokenBudget(path) : "off";
    const isNearLimit = (reading.used ?? 0) + reading.pending >= midTurn - BUDGET_MARGIN;
    const isHostInstructing = budget === "asking" || (budget === "on" && isNearLimit);
    // At any count, a change of model compacts as a turn starts, and with a token budget so may the agent.
    if (payload?.hook_event_name === "PreCompact" && (!isMidTurn(path) || tokenBudget(path) !== "off"))
      measured.learning = undefined;
    // A tool starts as soon as its call has streamed in, and may end before the response's count has come.
    // Older versions write the count only after the hook, so waiting for it would be in vain.
    const isBehind = !!payload?.tool_name && !!id && !isCounted && !isStepTotal(tail.response?.id);
    return { ...measured, isHostInstructing, isBehind };
  };
  return measureWithRetries(
    context,
    measureNow,
    ({ isBehind, reading }) => isBehind && (reading.used === null || couldLagMatter(context, reading)),
  );
}

/**
 * A turn opens with a `task_started` row, and a step closes with a `token_count` once all of its tools have
 * answered. The last of these therefore names the step in hand, even while its response is still streaming.
 */
function currentStep(path: string): { id?: string; window?: number; isCounted: boolean } {
  let isCounted = false;
  for (const line of linesBackwards(path, REACH)) {
    const start = line.read(ROW_START);
    isCounted ||= /"type": ?"token_usage_record"/.test(start);
    const isMarker = /"type": ?"(?:token_count|task_started)"/.test(start);
    const window = isMarker && Number(/"model_context_window": ?(\d+)/.exec(start)?.[1]);
    if (window) return { id: digestOf(start), window, isCounted };
  }
  return { isCounted };
}
