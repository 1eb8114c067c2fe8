import { type GuardianEvent, isOurPrompt, type Reading, reportOf } from "@context-guardian/core/internal";
import { type AgentContext, isStartedByRun } from "../../sessions/context.ts";
import type { Payload } from "./payload.ts";
import { typedPart } from "./prompts.ts";

/** Claude Code's system prompt and tools, roughly. */
export const OVERHEAD = 18_000;

/** The mod refreshes its heartbeat this often while it stands ready to rotate. */
export const HEARTBEAT = 2000;

/** The mod can be switched off in mid-session, so only a recent heartbeat shows that it will rotate. */
export function canRotate({ system, session, agent }: AgentContext): boolean {
  const [id, beat] = (system.env.CONTEXT_GUARDIAN_HEARTBEAT ?? "").split(" ");
  const modIsReady = id === session.id && Math.abs(Date.now() - Number(beat)) < 10 * HEARTBEAT;
  return !agent && (modIsReady || isStartedByRun(system, session));
}

/** The machine's event for a tool step, a prompt or the end of a turn. */
export function eventOf(payload: Payload, reading: Reading, stepId: string | undefined): GuardianEvent {
  const seen = { at: Date.now(), reading };
  const { hook_event_name: name, prompt = "", last_assistant_message: message = "" } = payload;
  if (name === "Stop") return { type: "stopping", ...seen, report: reportOf(message)?.report };
  if (name !== "UserPromptSubmit") return { type: "step", ...seen, id: stepId };
  return {
    type: "prompt",
    ...seen,
    id: stepId,
    typed: !isOurPrompt(prompt) && typedPart(prompt) !== undefined,
  };
}
