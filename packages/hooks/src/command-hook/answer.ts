import type { Messages } from "@context-guardian/core/internal";
import type { EventResult } from "../pipeline/send-event.ts";

/** The answer that Claude Code, Codex and Gemini CLI all take: context for the model, a line for the user. */
export function contextAnswer(hookEventName: string, { toAgent, toUser }: Messages): object | undefined {
  if (!toAgent && !toUser) return undefined;
  return {
    systemMessage: toUser,
    hookSpecificOutput: toAgent ? { hookEventName, additionalContext: toAgent } : undefined,
  };
}

/** Several things to say at one event, as one. */
export function mergeMessages(...all: Array<Messages | undefined>): Messages {
  const join = (side: keyof Messages) => all.flatMap((words) => words?.[side] ?? []).join("\n") || undefined;
  return { toAgent: join("toAgent"), toUser: join("toUser") };
}

/** The answer that keeps a turn going, if the machine has replied to its end with a request. */
export function heldTurn({ toAgent, toUser, effects }: EventResult): object | undefined {
  const asks = effects.some((effect) => effect.type === "remind" && effect.kind !== "saved");
  return toAgent && asks ? { decision: "block", reason: toAgent, systemMessage: toUser } : undefined;
}
