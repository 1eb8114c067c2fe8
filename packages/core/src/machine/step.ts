import { transition } from "xstate";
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
  if (!policy.enabled) return { snapshot, effects: [] };
  const current = machine.resolveState({ value: snapshot.state, context: { ...snapshot.memory, policy } });
  const [next, actions] = transition(machine, current, event);
  const { policy: _, ...memory } = next.context;
  const emitted = (actions as Array<{ type: string; params?: unknown }>).filter(
    ({ type }) => type === "xstate.emit",
  );
  return {
    snapshot: { version: 1, state: next.value, memory },
    effects: emitted.map(({ params }) => (params as { event: Effect }).event),
  };
}
