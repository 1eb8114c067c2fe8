import type { Consequences } from "./machine/consequences.ts";
import { consequencesOf } from "./machine/consequences.ts";
import type { GuardianEvent } from "./machine/events.ts";
import { INITIAL_SNAPSHOT, parseSnapshot, type Snapshot } from "./machine/snapshot.ts";
import { type Stepped, step } from "./machine/step.ts";
import type { Policy } from "./policy/policy.ts";
import { cellOf, type Store, update } from "./store.ts";

export interface Dispatched extends Stepped, Consequences {
  before: Snapshot;
}

export interface DispatchOptions {
  /** Turns the stored text into a snapshot. The default throws on a corrupt one. */
  open?: (text: string | undefined) => Snapshot | Promise<Snapshot>;
  /** Does not store a step that only moved the count a little. */
  skipsSmallWrites?: boolean;
}

/** With `skipsSmallWrites`, the stored count may be off by this share of the limit. */
const SMALL_CHANGE = 0.02;

export function openSnapshot(text: string | undefined): Snapshot {
  return text === undefined ? INITIAL_SNAPSHOT : parseSnapshot(text);
}

/** Loads the snapshot, steps the machine and stores the result. If another caller stored first, it starts again. */
export async function dispatch(
  store: Store,
  context: string,
  event: GuardianEvent,
  policy: Policy,
  { open = openSnapshot, skipsSmallWrites = false }: DispatchOptions = {},
): Promise<Dispatched> {
  let result!: Dispatched;
  await update(cellOf(store, context, "snapshot"), async (stored) => {
    const before = await open(stored);
    const stepped = step(before, event, policy);
    result = { before, ...stepped, ...consequencesOf(stepped.effects) };
    // The handoff is stored before the snapshot, so that after a crash no snapshot refers to a missing handoff.
    if (result.handoff) await update(cellOf(store, context, "handoff"), () => result.handoff);
    return skipsSmallWrites && isSmallChange(result) ? stored : JSON.stringify(result.snapshot);
  });
  return result;
}

function isSmallChange({ before, snapshot, effects }: Dispatched): boolean {
  const { tokens, used, peak, lastStep } = before.memory;
  const withOldCount = { ...snapshot, memory: { ...snapshot.memory, tokens, used, peak, lastStep } };
  return (
    effects.length === 0 &&
    used !== null &&
    snapshot.memory.used !== null &&
    Math.abs(snapshot.memory.tokens - tokens) < snapshot.memory.limit * SMALL_CHANGE &&
    JSON.stringify(withOldCount) === JSON.stringify(before)
  );
}
