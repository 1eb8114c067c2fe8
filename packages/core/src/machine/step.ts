import { type SnapshotFrom, transition } from "xstate";
import type { Policy } from "../policy/policy.ts";
import type { Effect, GuardianEvent } from "./events.ts";
import { machine } from "./machine.ts";
import type { Snapshot } from "./snapshot.ts";

export interface Stepped {
  snapshot: Snapshot;
  effects: Effect[];
}

/** With a plain function in place of `emit`, `transition` returns each report with its effect. */
const pure = machine.provide({ actions: { report: () => {} } });

/** One pure step of the machine: the next snapshot, and its effects as data. */
export function step(snapshot: Snapshot, event: GuardianEvent, policy: Policy): Stepped {
  const current = pure.resolveState({ value: snapshot.state, context: { ...snapshot.memory, policy } });
  const [next, actions] = transition(pure, current, event);
  return {
    snapshot: snapshotOf(next),
    effects: actions.flatMap((action) => (action.type === "report" ? (action.params as Effect) : [])),
  };
}

/** The state of an actor of `machine`, as plain JSON that can be stored. */
export function snapshotOf({ value, context }: SnapshotFrom<typeof machine>): Snapshot {
  const { policy: _, ...memory } = context;
  return { version: 1, state: value, memory };
}
