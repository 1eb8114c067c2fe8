import { digestOf } from "@context-guardian/core/internal";
import type { Abilities, AgentContext, Host } from "../../state/context.ts";
import { sessionDir } from "../../state/folder.ts";
import { isStartedByRun } from "../../state/open-context.ts";

export const NAME = "claude-code";

export const ABILITIES: Abilities = {
  room: 10_000,
  writesTo: "stateFolder",
  recall: "the skill context-guardian:recall",
  resumeSkill: "/context-guardian:resume",
  rotates: "external",
  skipsSummary: "whenAsked",
  addsContextAtStart: true,
  windowSetting: "the variable CLAUDE_CODE_MAX_CONTEXT_TOKENS",
};

export const VARIABLES: Host["variables"] = { session: "CLAUDE_CODE_SESSION_ID", agentShell: ["CLAUDECODE"] };

/** How many hooks bring a part of a record each, since `room` is the cap for one. */
export const HOOKS = 8;

/** Claude Code's system prompt and tools, roughly, in tokens. */
export const OVERHEAD = 18_000;

/** The mod refreshes its heartbeat this often while it stands ready to rotate. */
export const HEARTBEAT = 2000;

/** What the mod sets CONTEXT_GUARDIAN_HEARTBEAT to. */
export function heartbeatOf(context: AgentContext): string {
  return `${subjectOf(context)} ${Date.now()}`;
}

/** The mod can be switched off in mid-session, so only a recent heartbeat shows that it will rotate. */
export function canRotate(context: AgentContext): boolean {
  const { system, session, agent } = context;
  const [subject, time] = (system.env.CONTEXT_GUARDIAN_HEARTBEAT ?? "").split(" ");
  const modIsReady = subject === subjectOf(context) && Math.abs(Date.now() - Number(time)) < 10 * HEARTBEAT;
  return !agent && (modIsReady || isStartedByRun(system, session));
}

/** The session's folder, not just its id: the mod does not follow a session that moves to the spare folder. */
function subjectOf({ system, session }: AgentContext): string {
  return digestOf(sessionDir(system, session.id));
}
