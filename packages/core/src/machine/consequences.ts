import type { Effect } from "./events.ts";

type Of<Type> = Extract<Effect, { type: Type }>;

/** An effect that is only told. */
export type Notice = Of<"halt" | "cannotRotate" | "nudge" | "overBudget">;

/** What is to be done about the effects of one step. */
export interface Consequences {
  reminders: Array<Of<"remind">>;
  notices: Notice[];
  /** One of the reminders asks the agent to do something, so a turn that is ending must go on. */
  holdsTurn?: boolean;
  /** A new handoff to store. */
  handoff?: string;
  updatesJournal?: boolean;
  restores?: boolean;
  /** How this context is left: for a fresh one, or with no summary. `halted` if a rotation must not happen. */
  leaves?: "rotation" | "instant" | "halted";
  skillCost?: Of<"skillEnded">;
}

/** The one place that says what each effect leads to. */
export function consequencesOf(effects: Effect[]): Consequences {
  const next: Consequences = { reminders: [], notices: [] };
  for (const effect of effects) {
    switch (effect.type) {
      case "remind":
        next.reminders.push(effect);
        next.holdsTurn ||= effect.kind !== "saved";
        break;
      case "keep":
        // Each handoff goes into the journal before the next one replaces it.
        Object.assign(next, { handoff: effect.text, updatesJournal: true });
        break;
      case "checkpoint":
        next.updatesJournal = true;
        break;
      case "restore":
      case "offer":
        next.restores = effect.type === "restore";
        break;
      case "rotate":
        next.leaves = "rotation";
        break;
      case "skipSummary":
        next.leaves = "instant";
        break;
      case "halt":
        next.leaves ??= "halted";
        next.notices.push(effect);
        break;
      case "cannotRotate":
      case "nudge":
      case "overBudget":
        next.notices.push(effect);
        break;
      case "skillEnded":
        next.skillCost = effect;
        break;
      default:
        effect satisfies never;
    }
  }
  return next;
}
