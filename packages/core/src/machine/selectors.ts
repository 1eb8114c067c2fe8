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

/** The limit that the last step was measured against. Zero before the first. */
export function limitIn({ memory }: Snapshot): number {
  return memory.limit;
}

/** When the latest handoff was saved, in this context or an earlier one. */
export function handoffSavedAt({ memory }: Snapshot): number | undefined {
  return memory.lastSave?.at;
}

/** Whether this context has saved a handoff, which no reset has restored yet. */
export function hasUnusedHandoff({ memory }: Snapshot): boolean {
  return memory.lastSave?.resets === memory.resets;
}

/** Whether the user has asked for a handoff in this context. */
export function isHandoffRequested({ memory }: Snapshot): boolean {
  return memory.requested;
}

export function hasBeenPrompted({ memory }: Snapshot): boolean {
  return memory.prompts > 0;
}

/** How many contexts the agent has had, this one included. */
export function contextCount({ memory }: Snapshot): number {
  return memory.resets + 1;
}

/** Whether a tool has run in the current context, other than to save a handoff. */
export function hasWorked({ memory }: Snapshot): boolean {
  return memory.worked;
}

/** Whether a handoff has been asked for in this context, so that the next step may save it. */
export function expectsHandoff({ memory }: Snapshot): boolean {
  return memory.crossing !== null || memory.requested;
}
