import {
  hasFallen,
  isDue,
  isStale,
  levelOf,
  type Marks,
  marksOf,
  percentOf,
} from "@context-guardian/core/internal";
import { mayUseShownCount, measure, type StepMeasure } from "../hosts/claude-code/measure.ts";
import { currentTokens } from "../reports/status.ts";
import type { AgentContext } from "../sessions/context.ts";
import { isUnstored } from "../sessions/open-context.ts";
import { updateSession } from "../sessions/session.ts";
import type { StatuslinePayload } from "./payload.ts";
import { changesFromPayload } from "./record.ts";

/** How near the limit a context is, by the figures that its reminders use. */
export interface Gauge {
  tokens: number;
  limit: number;
  marks: Marks;
  percent: number;
  isEstimate: boolean;
  stage: "quiet" | "nearing" | "due" | "saved" | "muted";
}

/** Records what the payload tells, and measures as a hook would. Undefined while the fill is unknown. */
export async function readGauge(context: AgentContext, shown: StatuslinePayload): Promise<Gauge | undefined> {
  const { system, session, policy, snapshot } = context;
  const measureNow = () =>
    measure(context, {
      hook_event_name: "Statusline",
      session_id: session.id,
      model: shown.model,
      context_window: { context_window_size: shown.window ?? 0 },
    });

  let measured = await measureNow();
  const statusline = changesFromPayload(context, shown, mayUseShownCount(context, measured.tail));
  if (statusline) {
    if (!isUnstored(context)) await updateSession(system, session, { statusline }).catch(system.log);
    session.statusline = statusline;
    measured = await measureNow();
  }

  const tokens = tokensNow(context, measured);
  if (!tokens) return undefined;
  const limit = measured.limit.tokens;
  return {
    tokens,
    limit,
    marks: marksOf(policy, limit),
    percent: Math.min(100, Math.max(1, Math.floor(percentOf({ tokens, limit })))),
    isEstimate:
      measured.reading.used === null && snapshot.memory.used === null && tokens !== session.statusline?.used,
    stage: stageOf(context, tokens, limit),
  };
}

function tokensNow(
  { snapshot: { memory }, session }: AgentContext,
  { tail, reading }: StepMeasure,
): number | null {
  // With nothing in the transcript, there is what the mod or the payload has counted, or the hooks' estimate.
  if (!tail.response && !tail.compaction) return Math.max(memory.tokens, session.statusline?.used ?? 0);
  // The hooks hear of a compaction before the transcript shows it.
  if (tail.response && tail.response.at < (memory.justResetAt ?? 0)) return null;
  return currentTokens(memory, reading);
}

/** The stored state is that of the last step, so the count may have moved on from it. */
function stageOf({ snapshot, policy }: AgentContext, tokens: number, limit: number): Gauge["stage"] {
  if (!policy.enabled) return "muted";
  const now = { ...snapshot.memory, tokens, limit, policy };
  const state = hasFallen(now) ? "normal" : snapshot.state;
  if (state === "handedOff") return isStale(now) ? "due" : "saved";
  const level = levelOf(now);
  if (isDue(state) || isDue(level)) return "due";
  return level === "headsUp" ? "nearing" : "quiet";
}
