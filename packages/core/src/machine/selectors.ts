import type { Policy } from "../policy/policy.ts";
import type { Reading } from "./events.ts";
import { firstCountOf, hasFallen, isStale, levelOf, tokensAfter } from "./rules.ts";
import { isDue, type Memory, type Snapshot, type State } from "./snapshot.ts";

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

/** How many resets there have been. It also tells one context of an agent from another. */
export function resetsIn({ memory }: Snapshot): number {
  return memory.resets;
}

/** Whether a tool has run in the current context, other than to save a handoff. */
export function hasWorked({ memory }: Snapshot): boolean {
  return memory.worked;
}

/** Whether a handoff has been asked for in this context, so that the next step may save it. */
export function expectsHandoff({ memory }: Snapshot): boolean {
  return memory.crossing !== null || memory.requested;
}

/** The provider's count at the last step, if it gave one. */
export function lastCountIn({ memory }: Snapshot): number | null {
  return memory.used;
}

/** The count of the context's first response, given the latest count. Null if none yet, zero if it was missed. */
export function firstCountIn({ memory }: Snapshot, used: number | null): number | null {
  return firstCountOf(memory, used);
}

/** When the current context had its first event. */
export function contextStartedAt({ memory }: Snapshot): number | null {
  return memory.startedAt;
}

/** Whether a reset later than this time is the last thing that happened. */
export function wasJustResetAfter({ memory }: Snapshot, time: number): boolean {
  return time < (memory.justResetAt ?? 0);
}

/** When the handoff that is still outstanding became due. */
export function handoffDueSince({ memory }: Snapshot): number | undefined {
  return memory.crossing?.at;
}

/** The file of the latest handoff, unless that was given as text. */
export function savedHandoffPath({ memory }: Snapshot): string | undefined {
  return memory.lastSave?.path ?? undefined;
}

/** The digest of a handoff file as it was last saved in this context. */
export function savedDigestOf({ memory }: Snapshot, path: string): string | undefined {
  return memory.seen[path];
}

/** The number in the name of this context's handoff file. */
export function handoffFileNumber({ memory }: Snapshot): number {
  return memory.files + 1;
}

/** Counted and pending tokens together, if a step with this reading came next. */
export function tokensAfterStep({ memory }: Snapshot, reading: Reading): number {
  return tokensAfter(memory, reading);
}

/** The tokens in use between two steps. The last step may have known of more pending ones, if it saw the same count. */
export function tokensNow({ memory }: Snapshot, { used, pending }: Reading): number | null {
  const atLastStep = memory.used === used ? memory.tokens : 0;
  return used === null ? atLastStep || null : Math.max(used + pending, atLastStep);
}

/** The state to show at this fill, which may have moved on since the last step. */
export function stateAt(snapshot: Snapshot, fill: { tokens: number; limit: number }, policy: Policy): State {
  const now = { ...snapshot.memory, ...fill, policy };
  const state = hasFallen(now) ? "normal" : snapshot.state;
  if (state === "handedOff") return isStale(now) ? "windDown" : state;
  return isDue(state) ? state : levelOf(now);
}

/** What a record needs in order to say how much work came after the handoff. */
export function progressSinceSave({ memory }: Snapshot): Pick<Memory, "lastSave" | "resets" | "tokens"> {
  return memory;
}

/** How full the context was at the last step, and how far that can be trusted. */
export function lastFillIn({ memory }: Snapshot): Pick<Memory, "tokens" | "used" | "limit" | "limitAssumed"> {
  return memory;
}
