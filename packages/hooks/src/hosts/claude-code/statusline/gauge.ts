import {
  lastCountIn,
  type Marks,
  marksOf,
  percentOf,
  type State,
  stateAt,
  tokensIn,
  tokensNow,
  wasJustResetAfter,
} from "@context-guardian/core/internal";
import type { AgentContext } from "../../../state/context.ts";
import { isUnstored } from "../../../state/open-context.ts";
import { mayUseShownCount, measure, type StepMeasure } from "../measure.ts";
import { claudeFields } from "../session-fields.ts";
import { changesFromPayload } from "./host-figures.ts";
import type { StatuslinePayload } from "./payload.ts";

/** How near the limit a context is, by the figures that its reminders use. */
export interface Gauge {
  tokens: number;
  limit: number;
  marks: Marks;
  percent: number;
  isEstimate: boolean;
  state: State | "muted";
}

/** Stores what the hooks can learn from the payload, and measures as a hook would. Undefined while the fill is unknown. */
export async function readGauge(
  context: AgentContext,
  payload: StatuslinePayload,
): Promise<Gauge | undefined> {
  const { system, session, policy, snapshot } = context;
  const measureNow = () =>
    measure(context, {
      hook_event_name: "Statusline",
      session_id: session.id,
      model: payload.model,
      context_window: { context_window_size: payload.window ?? 0 },
    });

  let measured = await measureNow();
  const statusline = changesFromPayload(context, payload, mayUseShownCount(context, measured.tail));
  if (statusline) {
    if (!isUnstored(context)) await claudeFields.update(system, session, { statusline }).catch(system.log);
    Object.assign(session, { statusline });
    measured = await measureNow();
  }

  const tokens = tokensToShow(context, measured);
  if (!tokens) return undefined;
  const limit = measured.limit.tokens;
  return {
    tokens,
    limit,
    marks: marksOf(policy, limit),
    percent: Math.min(100, Math.max(1, Math.floor(percentOf({ tokens, limit })))),
    isEstimate:
      measured.reading.used === null &&
      lastCountIn(snapshot) === null &&
      tokens !== claudeFields.of(session).statusline?.used,
    state: policy.enabled ? stateAt(snapshot, { tokens, limit }, policy) : "muted",
  };
}

function tokensToShow({ snapshot, session }: AgentContext, { tail, reading }: StepMeasure): number | null {
  // While the transcript has no count, the mod's or the payload's is used, or else the hooks' estimate.
  if (!tail.response && !tail.compaction)
    return Math.max(tokensIn(snapshot), claudeFields.of(session).statusline?.used ?? 0);
  // The hooks hear of a compaction before the transcript shows it.
  if (tail.response && wasJustResetAfter(snapshot, tail.response.at)) return null;
  return tokensNow(snapshot, reading);
}
