import type { Snapshot } from "./snapshot.ts";

// How code outside core reads a snapshot, so that the shape of its memory stays core's own business.

/** Counted and pending tokens together, as of the last step. */
export function tokensIn({ memory }: Snapshot): number {
  return memory.tokens;
}

/** Whether the agent has been asked to end this turn so that a fresh context can start. */
export function awaitsRotation({ memory }: Snapshot): boolean {
  return memory.toldToEnd;
}

/** Whether this time is later than the first event of the current context. */
export function isAfterStart({ memory }: Snapshot, time: number): boolean {
  return time > (memory.startedAt ?? Infinity);
}
