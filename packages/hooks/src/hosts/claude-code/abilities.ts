import type { Abilities, AgentContext } from "../../sessions/context.ts";
import { isStartedByRun } from "../../sessions/open-context.ts";

export const NAME = "claude-code";

export const ABILITIES: Abilities = {
  room: 10_000,
  writesTo: "stateFolder",
  recall: "the skill context-guardian:recall",
  rotates: "external",
  addsContextAtStart: true,
  windowSetting: "the variable CLAUDE_CODE_MAX_CONTEXT_TOKENS",
};

/** Claude Code's system prompt and tools, roughly, in tokens. */
export const OVERHEAD = 18_000;

/** The mod refreshes its heartbeat this often while it stands ready to rotate. */
export const HEARTBEAT = 2000;

/** The mod can be switched off in mid-session, so only a recent heartbeat shows that it will rotate. */
export function canRotate({ system, session, agent }: AgentContext): boolean {
  const [id, beat] = (system.env.CONTEXT_GUARDIAN_HEARTBEAT ?? "").split(" ");
  const modIsReady = id === session.id && Math.abs(Date.now() - Number(beat)) < 10 * HEARTBEAT;
  return !agent && (modIsReady || isStartedByRun(system, session));
}
