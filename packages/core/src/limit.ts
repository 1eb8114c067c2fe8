import type { Reading } from "./machine/events.ts";

export interface Limit {
  tokens: number;
  atLimit: NonNullable<Reading["atLimit"]>;
  source: "host" | "config" | "statusline" | "learned" | "predicted" | "assumed" | "revised";
}

/** Real counts overshoot a true limit by a few percent, so only use past this disproves a prediction. */
const OVERSHOOT = 1.05;
/** When use has passed every candidate, the limit is taken to be this much further on. */
const LEAP = 1.25;

/**
 * The first candidate that use has not disproved. What the host or the user states is never doubted.
 * @param candidates Best source first, then the larger limits to fall back on.
 */
export function bestLimit(candidates: [Limit, ...Limit[]], highestUse: number): Limit {
  const stands = ({ tokens, source }: Limit) =>
    source === "host" || source === "config" || highestUse <= tokens * OVERSHOOT;
  const standing = candidates.find(stands);
  if (standing) return standing;
  let tokens = Math.max(1000, ...candidates.map((candidate) => candidate.tokens));
  while (highestUse > tokens) tokens = Math.round((tokens * LEAP) / 1000) * 1000 + 1000;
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
