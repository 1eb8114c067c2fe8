// What Codex and Gemini CLI have in common, as hosts that confine the model's writes to the project.
import {
  type GuardianEvent,
  isOurPrompt,
  type Reading,
  reportOf,
  resumedBy,
} from "@context-guardian/core/internal";
import { chooseHandoffFolder } from "../handoff/project-folder.ts";
import type { Writes } from "../handoff/shared-file.ts";
import { rememberLimit } from "../limits/remember.ts";
import { type EventResult, sendEvent } from "../pipeline/send-event.ts";
import type { Answer, Hook } from "../runtime/node/run-hook.ts";
import { type AgentContext, openContext } from "../sessions/context.ts";
import { updateSession } from "../sessions/session.ts";
import type { StepMeasure } from "../transcript/measure.ts";
import { type Payload, parsePayload } from "./payload.ts";

export type Handler = (context: AgentContext, payload: Payload) => Promise<Answer>;

/** Our manifests pass this flag. Other ways to run a hook may have other settings, and a wrapper for a parent. */
export function isRunByManifest(): boolean {
  return process.argv.includes("--manifest");
}

/** A host's hook. An event that has no handler gets no answer. */
export function hookOf(host: string, handlers: Record<string, Handler>): Hook {
  return async (system, value) => {
    const payload = parsePayload(host, value);
    if (!Object.hasOwn(handlers, payload.hook_event_name)) return undefined;
    const { session_id, transcript_path: transcript = "", cwd = system.home } = payload;
    const agent = payload.agent_id || undefined;
    // Neither host tells its process id. Its shell gives way to our command, except on Windows.
    const pid = isRunByManifest() && process.platform !== "win32" ? process.ppid : undefined;
    const context = await openContext(system, {
      host,
      session: session_id,
      agent,
      cwd,
      transcript: agent ? "" : transcript,
      pid,
    });
    const { session, policy } = context;
    if (!policy.enabled) return undefined;

    if (!agent || !session.handoffStem) await chooseHandoffFolder(system, session, cwd);
    if (agent && session.agentTranscripts?.[agent] !== transcript) {
      await updateSession(system, session, (current) => ({
        agentTranscripts: { ...current.agentTranscripts, [agent]: transcript },
      }));
    }
    return handlers[payload.hook_event_name]?.(context, payload);
  };
}

export const endOfSession: Handler = async (context, { reason }) =>
  void (await (await import("../cold.ts")).endSession(context, reason));

type Moment = "step" | "prompt" | "stopping";

/** Puts a measured moment through the machine. */
export async function observe(
  context: AgentContext,
  moment: Moment,
  payload: Payload,
  { reading, stepId, model, known, failedWrites }: StepMeasure,
  writes: Writes = { attempted: [], commands: [] },
): Promise<EventResult> {
  const resumed = moment === "prompt" && resumedBy(payload.prompt ?? "");
  if (resumed) await (await import("../cold.ts")).takeOverIfKnown(context, resumed);
  if (model) await rememberLimit(context, model, known);
  return sendEvent(context, eventOf(moment, payload, reading, stepId), {
    writes: { ...writes, failed: failedWrites },
  });
}

function eventOf(type: Moment, payload: Payload, reading: Reading, id: string | undefined): GuardianEvent {
  const seen = { at: Date.now(), reading };
  switch (type) {
    case "step":
      return { type, ...seen, id };
    case "prompt":
      return { type, ...seen, typed: !isOurPrompt(payload.prompt ?? "") };
    case "stopping":
      return {
        type,
        ...seen,
        report: reportOf(payload.last_assistant_message ?? payload.prompt_response ?? "")?.report,
      };
  }
}
