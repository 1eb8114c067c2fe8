import type { Effect, GuardianEvent } from "../machine/events.ts";
import { INITIAL_SNAPSHOT, type Snapshot } from "../machine/snapshot.ts";
import { step as stepWithPolicy } from "../machine/step.ts";
import {
  type MessageOptions,
  type Messages,
  messagesFor as messagesWithPolicy,
} from "../messages/wording.ts";
import type { Config } from "../policy/config.ts";
import { policyOf } from "../policy/resolve.ts";

// For people who drive the machine themselves. These take settings as people write them.

export interface StepResult {
  /** The snapshot that the step started from. */
  before: Snapshot;
  snapshot: Snapshot;
  effects: Effect[];
}

/** One pure step of the machine. Pass `undefined` for a new conversation, and afterwards the last snapshot. */
export function step(snapshot: Snapshot | undefined, event: GuardianEvent, settings?: Config): StepResult {
  const before = snapshot ?? INITIAL_SNAPSHOT;
  return { before, ...stepWithPolicy(before, event, policyOf(settings)) };
}

/**
 * Puts effects into words: a message for the agent and, if the state differs from `before`, a line for the user.
 * @param target The file that the agent should write its handoff to, or the tool that it should call.
 */
export function messagesFor(
  { snapshot, effects, before = snapshot }: Omit<StepResult, "before"> & Partial<StepResult>,
  target: MessageOptions["target"],
  settings?: Config,
): Messages {
  return messagesWithPolicy({ before, snapshot, effects }, { policy: policyOf(settings), target });
}
