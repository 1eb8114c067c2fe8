import { marksOf, type Policy } from "./policy/policy.ts";

/** What a piece of planned work will add to the context. */
export interface Cost {
  kind: "agent" | "skill" | "files";
  what: string;
  low: number;
  high: number;
  basis: "measured" | "configured" | "learned" | "default";
}

export interface Verdict {
  /** Tokens left before the limit. */
  room: number;
  low: number;
  high: number;
  advice: "go on" | "delegate" | "hand off first";
}

/** Round guesses, not measurements. An agent costs its parent only its brief and its report. */
const DEFAULT_RANGE = { agent: { low: 1000, high: 6000 }, skill: { low: 5000, high: 30_000 } };

/** A range from what this kind of work has cost before. Few samples widen it. */
export function costFrom(kind: "agent" | "skill", what: string, samples: number[], count = 1): Cost {
  const margin = 0.5 / samples.length;
  const { low, high } = samples.length
    ? { low: Math.min(...samples) * (1 - margin), high: Math.max(...samples) * (1 + margin) }
    : DEFAULT_RANGE[kind];
  const basis = samples.length ? "learned" : "default";
  return { kind, what, low: Math.round(low * count), high: Math.round(high * count), basis };
}

export function roomBeforeHandoff(tokens: number, limit: number, policy: Policy): number {
  const { windDown, emergency } = marksOf(policy, limit);
  return Math.min(windDown, emergency, limit) - tokens;
}

export function judgePlan(costs: Cost[], tokens: number, limit: number, policy: Policy): Verdict {
  const low = costs.reduce((sum, cost) => sum + cost.low, 0);
  const high = costs.reduce((sum, cost) => sum + cost.high, 0);
  const beforeDue = roomBeforeHandoff(tokens, limit, policy);
  const canDelegate = beforeDue >= DEFAULT_RANGE.agent.high && costs.some(({ kind }) => kind !== "agent");
  const advice = high <= beforeDue ? "go on" : canDelegate ? "delegate" : "hand off first";
  return { room: Math.max(0, limit - tokens), low, high, advice };
}

/** Whether the middle of the range is more than the room that is left. */
export function probablyOverflows({ low, high, room }: Verdict): boolean {
  return (low + high) / 2 > room;
}
