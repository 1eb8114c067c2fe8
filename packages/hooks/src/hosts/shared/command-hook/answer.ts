import type { Outcome } from "../../../pipeline/host.ts";

/** JSON, plain text, or nothing. */
export type HookAnswer = object | string | undefined;

/** The form of answer that Claude Code, Codex and Gemini CLI all take. */
export function hookAnswer({ toAgent, toUser, holdsTurn }: Outcome, hookEventName: string): HookAnswer {
  if (holdsTurn) return { decision: "block", reason: toAgent, systemMessage: toUser };
  if (!toAgent && !toUser) return undefined;
  return {
    systemMessage: toUser,
    hookSpecificOutput: toAgent ? { hookEventName, additionalContext: toAgent } : undefined,
  };
}
