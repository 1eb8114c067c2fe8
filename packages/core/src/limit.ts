import type { Reading } from "./machine/events.ts";

export interface Limit {
  tokens: number;
  atLimit: NonNullable<Reading["atLimit"]>;
  source: "host" | "config" | "statusline" | "learned" | "predicted" | "assumed" | "revised";
}

/** Real counts overshoot a true limit by a few percent, so only a count past this disproves a prediction. */
const OVERSHOOT = 1.05;
/** When the count has passed every candidate, the limit is raised by this factor until the count fits. */
const GROWTH_FACTOR = 1.25;

/**
 * The first candidate that the counts have not disproved. What the host or the user states is never doubted.
 * @param candidates Best source first, then the larger limits to fall back on.
 */
export function bestLimit(candidates: [Limit, ...Limit[]], highestCount: number): Limit {
  const isPlausible = ({ tokens, source }: Limit) =>
    source === "host" || source === "config" || highestCount <= tokens * OVERSHOOT;
  const best = candidates.find(isPlausible);
  if (best) return best;
  let tokens = Math.max(1000, ...candidates.map((candidate) => candidate.tokens));
  while (highestCount > tokens) tokens = Math.round((tokens * GROWTH_FACTOR) / 1000) * 1000 + 1000;
  return { tokens, atLimit: candidates[0].atLimit, source: "revised" };
}

/** About how many more steps fit, at the mean growth of these counts. Null when they show no growth. */
export function stepsLeft(recentCounts: number[], room: number): number | null {
  const rises = recentCounts.slice(1).map((count, i) => count - (recentCounts[i] ?? count));
  const growth = rises.filter((rise) => rise > 0);
  if (!growth.length) return null;
  const mean = growth.reduce((sum, rise) => sum + rise) / growth.length;
  return Math.max(0, Math.floor(room / mean));
}
