import type { Words } from "@context-guardian/core/internal";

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
