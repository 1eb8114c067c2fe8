import type { Effect, GuardianEvent } from "./events.ts";
import { type Context, percentOf } from "./rules.ts";

// Whether to leave a context with no summary of it. Hosts, `run` and the libraries all act on the effects made here.

type TurnEnded = Extract<GuardianEvent, { type: "turnEnded" }>;

/** This many contexts in a row that fill up with no handoff show that a fresh one does not help. */
const MAX_OVERFLOWS = 3;
/** From this percent of the limit, the next response may be the one that sets off the host's compaction. */
const ABOUT_TO_COMPACT = 95;

/** How many contexts in a row, this one included, have filled up with no handoff of their own. */
export function overflowsAfter(context: Context, event: TurnEnded): number {
  return event.full && !hasOwnHandoff(context) ? (context.overflows ?? 0) + 1 : 0;
}

/** For a host that rotates when the agent has ended its turn. */
export function rotationAtTurnEnd(context: Context, event: TurnEnded): Effect | undefined {
  if (event.report || event.interrupted || event.busy) return undefined;
  // With nobody to type the next prompt, a context is also left when it is full, or has any handoff of its own.
  const mustLeave = event.unattended && (event.full || hasOwnHandoff(context));
  if (mustLeave && overflowsAfter(context, event) >= MAX_OVERFLOWS)
    return { type: "halt", why: "noProgress" };
  return context.toldToEnd || mustLeave ? rotateOrHalt(context) : undefined;
}

/** For a loop that can start a fresh context between any two steps. */
export function rotationAtStep(context: Context, isHandedOff: boolean): Effect | undefined {
  // With no host to compact it, a full context cannot go on, even if it made no progress.
  if (!context.hostCompacts && percentOf(context) >= 100) return haltAtMaximum(context) ?? { type: "rotate" };
  return isHandedOff && context.policy.afterHandoff === "rotate" ? rotateOrHalt(context) : undefined;
}

/** Each instant compaction takes a new handoff, so it needs no limit like a rotation's. */
export function canSkipSummary(context: Context): boolean {
  return context.policy.compaction === "instant" && hasOwnHandoff(context);
}

export function isAboutToCompact(context: Context): boolean {
  return !context.refuses && percentOf(context) >= ABOUT_TO_COMPACT;
}

function hasOwnHandoff({ lastSave, resets }: Context): boolean {
  return lastSave?.resets === resets;
}

function rotateOrHalt(context: Context): Effect {
  const madeProgress = context.worked && !context.lastSave?.repeats;
  return haltAtMaximum(context) ?? (madeProgress ? { type: "rotate" } : { type: "halt", why: "noProgress" });
}

function haltAtMaximum({ rotations, policy }: Context): Effect | undefined {
  return rotations >= policy.maxRotations ? { type: "halt", why: "maxRotations" } : undefined;
}
