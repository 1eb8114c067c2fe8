export type { Advice, Guardian, GuardianOptions, ResetOptions, Status, Usage } from "./library/api.ts";
export { createGuardian } from "./library/guardian.ts";
export type { Effect, GuardianEvent } from "./machine/events.ts";
export { machine } from "./machine/machine.ts";
export type { State } from "./machine/snapshot.ts";
export { type Entry, memoryStore, type Store } from "./store.ts";
export { estimateTokens } from "./tokens.ts";
