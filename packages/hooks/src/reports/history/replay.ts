import {
  type GuardianEvent,
  INITIAL_SNAPSHOT,
  type Limit,
  type Marks,
  marksOf,
  type NoteKind,
  step,
  tokensIn,
} from "@context-guardian/core/internal";
import type { AgentContext } from "../../state/context.ts";
import { fillOf } from "../status.ts";
import { limitOf } from "./limits.ts";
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

/** Puts one session's contexts through the machine, to learn each step's fill and what would have been said. */
export async function replayContexts(
  context: AgentContext,
  recorded: RecordedContext[],
): Promise<PastContext[]> {
  const latest = await fillOf(context);
  const policy = { ...context.policy, enabled: true };
  let snapshot = INITIAL_SNAPSHOT;
  const send = (event: GuardianEvent) => {
    const stepped = step(snapshot, event, policy);
    snapshot = stepped.snapshot;
    return stepped.effects.flatMap((effect) =>
      effect.type === "remind" && effect.kind !== "carryOn" ? effect.kind : [],
    );
  };

  const replayed: PastContext[] = [];
  for (const past of recorded) {
    const limit = await limitOf(context, latest, past, recorded);
    const isReplayed = !past.steps.some(({ notes }) => notes.length);
    const steps = past.steps.map(({ at, used, output, tokensAfter, next, notes }): Step => {
      const reading = {
        used: used || null,
        pending: output + tokensAfter,
        overhead: latest.reading.overhead,
        limit: limit.tokens,
        atLimit: limit.atLimit,
      };
      const said = send(
        next === "prompt" ? { type: next, at, reading, typed: true } : { type: next ?? "look", at, reading },
      );
      return { at, tokens: tokensIn(snapshot), isEstimate: !used, next, notes: isReplayed ? said : notes };
    });
    replayed.push({ ...past, steps, limit, marks: marksOf(policy, limit.tokens), isReplayed });
    if (past.ending) send({ type: "reset", at: past.ending.at, cause: "compaction" });
  }
  return replayed;
}
