import { type AfterHandoff, marksOf, type Policy } from "../policy/policy.ts";
import { tokensInText } from "../tokens.ts";
import type { Reading } from "./events.ts";
import { recordSize } from "./record-size.ts";
import type { Memory } from "./snapshot.ts";

/** The machine's context: what it remembers, and the policy of the moment, which is never stored. */
export interface Context extends Memory {
  policy: Policy;
}

export type Level = "normal" | "headsUp" | "windDown" | "emergency";

/** A drop of this many percentage points, with no reset, is a fall. Counts vary by less than that. */
const FALL_POINTS = 10;
/** Growth since the save, as a share of the limit, past which the handoff is stale. */
const STALE_SHARE = 1 / 10;
/** At most about this much of a context is conversation. The rest is files, which the record leaves out. */
const CONVERSATION_SHARE = 1 / 4;
/** A context that is already past a threshold after a reset may grow by this share of the limit before a reminder. */
const GRACE_SHARE = 1 / 20;

export function percentOf({ tokens, limit }: Pick<Memory, "tokens" | "limit">): number {
  return limit ? (100 * tokens) / limit : 0;
}

export function levelAt(tokens: number, limit: number, policy: Policy): Level {
  const marks = marksOf(policy, limit);
  if (tokens >= marks.emergency) return "emergency";
  if (tokens >= marks.windDown) return "windDown";
  return tokens >= marks.headsUp ? "headsUp" : "normal";
}

export function levelOf({ tokens, limit, firstCount, afterReset, policy }: Context): Level {
  const floor = (afterReset && firstCount) || 0;
  const inGrace = levelAt(floor, limit, policy) !== "normal" && tokens < floor + limit * GRACE_SHARE;
  return inGrace || !limit ? "normal" : levelAt(tokens, limit, policy);
}

/** The count of the context's first response. Zero if we began to watch later, with no reset or prompt before it. */
export function firstCountOf(
  { firstCount, afterReset, prompts }: Memory,
  used: number | null,
): number | null {
  return firstCount ?? (used === null || afterReset || prompts > 0 ? used : 0);
}

/** Counted and pending tokens after a reading. With no count, or within one step, each event's tokens are added on. */
export function tokensAfter(memory: Memory, reading: Reading, sameStep = false): number {
  const { used, pending, added = pending, overhead = 0 } = reading;
  if (used === null) return Math.max(Math.max(memory.tokens, overhead) + added, pending);
  return Math.max(used + pending, sameStep ? memory.tokens + added : 0);
}

export function hasFallen(memory: Memory): boolean {
  // Compared in whole tokens, so that exactly ten points is not lost to rounding.
  return (
    Math.round(((memory.peak - FALL_POINTS) * memory.limit) / 100) >= memory.tokens &&
    memory.peak >= FALL_POINTS
  );
}

/** Whether so much work has followed the save that the handoff should be written again. */
export function isStale(context: Context): boolean {
  const { tokens, limit, lastSave } = context;
  return tokens - (lastSave?.tokens ?? 0) > limit * STALE_SHARE && !recordWillShowRest(context);
}

/** Whether the work goes on to a reset whose record has room for all that is said and run from the save until then. */
function recordWillShowRest(context: Context): boolean {
  const { tokens, limit, limitAssumed, lastSave, policy } = context;
  const goesOn = policy.afterHandoff === "continue" && afterHandoffOf(context, policy) === "continue";
  if (!goesOn || limitAssumed || !policy.journalsCalls) return false;
  const growth = Math.max(tokens, limit) - (lastSave?.tokens ?? 0);
  return growth * CONVERSATION_SHARE <= tokensInText(recordSize(policy, limit, "compaction"));
}

/** What the agent is asked to do after a handoff: what the policy says, as far as the host can do it. */
export function afterHandoffOf(
  { canRotate, refuses }: Memory,
  { afterHandoff, rotatesAt }: Policy,
): AfterHandoff {
  // The agent need not end its turn for a rotation between two steps.
  if (afterHandoff === "rotate" && rotatesAt === "step") return "continue";
  if (afterHandoff === "rotate" && canRotate) return "rotate";
  return afterHandoff === "stop" || refuses ? "stop" : "continue";
}
