export type {
  Advice,
  ConversationEvent,
  Guardian,
  GuardianOptions,
  ResetOptions,
  Status,
  Usage,
} from "./library/api.ts";
export { createGuardian } from "./library/guardian.ts";
export { messagesFor, type StepResult, step } from "./library/step.ts";
export type { Effect, GuardianEvent } from "./machine/events.ts";
export { machine } from "./machine/machine.ts";
export type { Snapshot, State } from "./machine/snapshot.ts";
export { snapshotOf } from "./machine/step.ts";
export type { Messages } from "./messages/wording.ts";
export type { Config } from "./policy/config.ts";
export { type Entry, memoryStore, type Store } from "./store.ts";
export { estimateTokens } from "./tokens.ts";
