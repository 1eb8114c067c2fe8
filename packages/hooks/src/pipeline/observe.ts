import { type GuardianEvent, reportOf } from "@context-guardian/core/internal";
import type { Abilities, AgentContext } from "../state/context.ts";
import type { Measurement } from "../state/measurement.ts";
import type { TurnEvent } from "./host.ts";
import { assumedWindowWarnings, isLimitAssumed } from "./limits/assumed.ts";
import { rememberLimit } from "./limits/remember.ts";
import { type EventOptions, type EventResult, sendEvent } from "./send-event.ts";

/** Puts a measured step, prompt or end of turn through the machine. It needs no Node, so the mod runs it too. */
export async function observe(
  context: AgentContext,
  event: TurnEvent,
  measurement: Measurement,
  options: Omit<EventOptions, "writes" | "replies" | "inPlanMode">,
): Promise<EventResult> {
  const { knownLimit, model = "", failedWrites, limit, learning } = measurement;
  if (knownLimit) await rememberLimit(context, model, knownLimit);
  context.warnings.push(...assumedWindowWarnings(context, measurement));
  const news = limit.source === "learned" && (await learning?.takeNews().catch(context.system.log));
  if (news) context.warnings.push({ topic: news, text: news });
  const calls = event.type === "step" ? event.calls : [];
  const writes = {
    attempted: calls.flatMap(({ edits }) => edits ?? []),
    commands: calls.flatMap(({ command }) => command ?? []),
    failed: failedWrites,
  };
  const replies = [...(event.type === "stopping" ? [event.message] : []), ...(measurement.replies ?? [])];
  const result = await sendEvent(context, machineEventOf(event, measurement, context.host.abilities), {
    ...options,
    writes,
    replies,
    inPlanMode: event.inPlanMode,
  });
  return measurement.isHostInstructing ? { ...result, toAgent: undefined } : result;
}

function machineEventOf(
  event: TurnEvent,
  measurement: Measurement,
  { skipsSummary }: Abilities,
): GuardianEvent {
  const { reading, stepId } = measurement;
  const limitAssumed = isLimitAssumed(measurement);
  const alwaysSummarises = skipsSummary === "beforeLimit";
  const seen = {
    at: Date.now(),
    reading: { hostCompacts: true, alwaysSummarises, limitAssumed, ...reading },
  };
  if (measurement.isHostInstructing) return { type: "look", ...seen };
  switch (event.type) {
    case "step":
      return { type: "step", ...seen, id: stepId };
    case "prompt":
      return { type: "prompt", ...seen, typed: event.typed };
    case "stopping":
      return { type: "stopping", ...seen, report: reportOf(event.message)?.report };
  }
}
