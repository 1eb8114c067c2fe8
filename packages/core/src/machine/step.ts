import { type SnapshotFrom, transition } from "xstate";
import type { Policy } from "../policy/policy.ts";
import type { Effect, GuardianEvent } from "./events.ts";
import { machine } from "./machine.ts";
import type { Snapshot } from "./snapshot.ts";

export interface Stepped {
  snapshot: Snapshot;
  effects: Effect[];
}

/** One pure step of the machine: the next snapshot, and its effects as data. */
export function step(snapshot: Snapshot, event: GuardianEvent, policy: Policy): Stepped {
  const current = machine.resolveState({ value: snapshot.state, context: { ...snapshot.memory, policy } });
  const [next, actions] = transition(machine, current, event);
  const emitted = (actions as Array<{ type: string; params?: unknown }>).filter(
    ({ type }) => type === "xstate.emit",
  );
  return {
    snapshot: snapshotOf(next),
    effects: emitted.map(({ params }) => (params as { event: Effect }).event),
  };
}

/** The state of an actor of `machine`, as plain JSON that can be stored. */
export function snapshotOf({ value, context }: SnapshotFrom<typeof machine>): Snapshot {
  const { policy: _, ...memory } = context;
  return { version: 1, state: value, memory };
}
