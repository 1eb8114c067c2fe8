import {
  bestLimit,
  consequencesOf,
  type GuardianEvent,
  INITIAL_SNAPSHOT,
  isUneventful,
  type Limit,
  type Marks,
  marksOf,
  type NoteKind,
  step,
  tokensAfterStep,
} from "@context-guardian/core/internal";
import type { AgentContext } from "../../state/context.ts";
import { fillOf } from "../status.ts";
import { limitsOf } from "./limits.ts";
import type { RecordedContext } from "./timeline.ts";

export interface Step {
  at: number;
  /** Counted and pending tokens together. */
  tokens: number;
  isEstimate: boolean;
  /** The hook event that came next, if any. */
  next?: "step" | "prompt";
  /** What the agent was told after it, or would have been. */
  notes: NoteKind[];
}

export interface PastContext extends Omit<RecordedContext, "steps"> {
  steps: Step[];
  limit: Limit;
  marks: Marks;
  /** The conversation holds none of our notes for this context, so they come from the replay. */
  isReplayed: boolean;
}

/**
 * Puts one session's contexts through the machine, to learn each step's fill and what would have been said.
 * @param earlier The contexts of the task's earlier sessions.
 */
export async function replayContexts(
  context: AgentContext,
  recorded: RecordedContext[],
  earlier: RecordedContext[],
): Promise<PastContext[]> {
  const latest = await fillOf(context);
  const policy = { ...context.policy, enabled: true };
  let snapshot = INITIAL_SNAPSHOT;
  const send = (event: GuardianEvent) => {
    const stepped = step(snapshot, event, policy);
    snapshot = stepped.snapshot;
    return consequencesOf(stepped.effects).reminders.flatMap(({ kind }) => (kind === "carryOn" ? [] : kind));
  };

  const replayed: PastContext[] = [];
  for (const [index, past] of recorded.entries()) {
    const limits = await limitsOf(context, latest, past, [...earlier, ...recorded.slice(0, index)]);
    let [[limit], highestCount] = [limits, 0];
    const isReplayed = !past.steps.some(({ notes }) => notes.length);
    // With our notes and every count at hand, the machine has nothing to add.
    const isOnRecord = !isReplayed && past.steps.every(({ used }) => used);
    const steps = past.steps.map(({ at, used, output, tokensAfter, next, notes }): Step => {
      highestCount = Math.max(highestCount, used);
      limit = bestLimit(limits, highestCount);
      const reading = {
        used: used || null,
        pending: output + tokensAfter,
        overhead: latest.reading.overhead,
        limit: limit.tokens,
        atLimit: limit.atLimit,
      };
      const tokens = tokensAfterStep(snapshot, reading);
      const event: GuardianEvent =
        next === "prompt" ? { type: next, at, reading, typed: true } : { type: next ?? "look", at, reading };
      const isSkipped = isOnRecord || (next === "step" && isUneventful(snapshot, reading, 0, policy));
      const said = isSkipped ? [] : send(event);
      return { at, tokens, isEstimate: !used, next, notes: isReplayed ? said : notes };
    });
    replayed.push({ ...past, steps, limit, marks: marksOf(policy, limit.tokens), isReplayed });
    if (past.ending) send({ type: "reset", at: past.ending.at, cause: "compaction" });
  }
  return replayed;
}
