import { marksOf, type Policy } from "../policy/policy.ts";
import type { Reading } from "./events.ts";
import { isStale, levelAt, tokensAfter } from "./rules.ts";
import { isDue, type Snapshot } from "./snapshot.ts";

// What the machine would do with a step, for callers that can save time if the answer is "nothing".

/** Tool steps can be left out while they stay `below` this many tokens. `used` and `tokens` are from the last step. */
export interface Allowance {
  below: number;
  /** Whether prompts and ends of turns can be left out too. */
  coversTurns: boolean;
  used: number;
  tokens: number;
}

/** Undefined if the next step may have an effect, or be needed later, whatever its count. */
export function allowanceOf({ state, memory }: Snapshot, policy: Policy): Allowance | undefined {
  const { used, tokens, limit, worked, skill, requested, rotations } = memory;
  const watchesSteps = skill || requested || policy.nudges.when === "always" || policy.handoff.path;
  if (state !== "normal" || used === null || !worked || watchesSteps) return undefined;
  // A prompt that the user types starts the count of rotations again.
  return {
    coversTurns: rotations === 0,
    below: Math.min(limit, ...Object.values(marksOf(policy, limit))),
    used,
    tokens,
  };
}

/**
 * Whether a better reading could change what is said, given that this one may be `margin` tokens too low.
 * Adapters ask before they wait for a transcript or pay for an exact count.
 */
export function couldMatter(snapshot: Snapshot, reading: Reading, margin: number, policy: Policy): boolean {
  const { state, memory } = snapshot;
  const tokens = tokensAfter(memory, reading) + margin;
  if (state === "handedOff") return isStale({ ...memory, tokens, policy });
  const level = levelAt(tokens, reading.limit, policy);
  return isDue(state) || (level !== "normal" && level !== state);
}

/** How far, as a share of the limit, the count may move before an uneventful step is taken after all. */
const UNEVENTFUL_DRIFT = 1 / 20;

/** Whether a tool step with this reading would only move the count a little, and so can be left out. */
export function isUneventful(snapshot: Snapshot, reading: Reading, margin: number, policy: Policy): boolean {
  const allowance = allowanceOf(snapshot, policy);
  if (!allowance || reading.used === null) return false;
  const tokens = tokensAfter(snapshot.memory, reading);
  return (
    Math.abs(tokens - allowance.tokens) < reading.limit * UNEVENTFUL_DRIFT &&
    tokens + margin < allowance.below
  );
}
