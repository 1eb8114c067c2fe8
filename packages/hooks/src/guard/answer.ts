import type { Words } from "@context-guardian/core/internal";
import type { Advanced } from "./advance.ts";

/** The answer that Claude Code, Codex and Gemini CLI all take: context for the model, a line for the user. */
export function contextAnswer(hookEventName: string, { toAgent, toUser }: Words): object | undefined {
  if (!toAgent && !toUser) return undefined;
  return {
    systemMessage: toUser,
    hookSpecificOutput: toAgent ? { hookEventName, additionalContext: toAgent } : undefined,
  };
}

/** Several things to say at one event, as one. */
export function together(...all: Array<Words | undefined>): Words {
  const join = (side: keyof Words) => all.flatMap((words) => words?.[side] ?? []).join("\n") || undefined;
  return { toAgent: join("toAgent"), toUser: join("toUser") };
}

/** The answer that keeps a turn going, if the machine has replied to its end with a request. */
export function heldTurn({ toAgent, toUser, effects }: Advanced): object | undefined {
  const asks = effects.some((effect) => effect.type === "remind" && effect.kind !== "saved");
  return toAgent && asks ? { decision: "block", reason: toAgent, systemMessage: toUser } : undefined;
}
