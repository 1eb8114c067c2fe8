import type { GuardianEvent } from "./machine/events.ts";
import { INITIAL_SNAPSHOT, parseSnapshot, type Snapshot } from "./machine/snapshot.ts";
import { type Stepped, step } from "./machine/step.ts";
import type { Policy } from "./policy/policy.ts";
import { cellOf, type Store, update } from "./store.ts";

export interface Dispatched extends Stepped {
  before: Snapshot;
}

export interface DispatchOptions {
  /** Turns the stored text into a snapshot. The default throws on a corrupt one. */
  open?: (text: string | undefined) => Snapshot | Promise<Snapshot>;
  /** Leaves a step unwritten when the next would come out the same without it. */
  skipsSmallWrites?: boolean;
}

/** Drift, as a share of the limit, that a thrifty writer lets the stored count have. */
const DRIFT = 0.02;

export function openSnapshot(text: string | undefined): Snapshot {
  return text === undefined ? INITIAL_SNAPSHOT : parseSnapshot(text);
}

/** Load, step, save. Of several callers who race, each steps from the snapshot that the last one left. */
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
    result = { before, ...step(before, event, policy) };
    for (const effect of result.effects) {
      // The text goes first: a crash in between leaves a handoff to be found again, not a record of a lost one.
      if (effect.type === "keep") await update(cellOf(store, context, "handoff"), () => effect.text);
    }
    return skipsSmallWrites && onlyDrifted(result) ? stored : JSON.stringify(result.snapshot);
  });
  return result;
}

function onlyDrifted({ before, snapshot, effects }: Dispatched): boolean {
  const { tokens, used, peak, lastStep } = before.memory;
  const undrifted = { ...snapshot, memory: { ...snapshot.memory, tokens, used, peak, lastStep } };
  return (
    effects.length === 0 &&
    used !== null &&
    snapshot.memory.used !== null &&
    Math.abs(snapshot.memory.tokens - tokens) < snapshot.memory.limit * DRIFT &&
    JSON.stringify(undrifted) === JSON.stringify(before)
  );
}
