import { isAfterStart } from "@context-guardian/core/internal";
import type { System } from "../runtime/system.ts";
import type { AgentContext } from "../state/context.ts";
import { isApproved } from "../state/handoff/paths.ts";
import { chooseHandoffFolder } from "../state/handoff/project-folder.ts";
import { saveAgentCost } from "../state/learned-costs.ts";
import type { Measurement } from "../state/measurement.ts";
import { beforeSkill, beforeTool } from "./before-tool.ts";
import type { EventHost, Outcome, Parsed } from "./host.ts";
import { answerCompaction, explainSummary, replaceLostRecord } from "./instant.ts";
import { beforeCompaction, handToSubagent, restoreAfterReset, restoreAgain } from "./restore.ts";
import { runSafely } from "./run-safely.ts";
import { continueIfForked, endSession, startSession } from "./session-events.ts";
import { onPrompt, onStep, onStopping, type Turn } from "./turn-events.ts";

export interface Handled {
  /** Undefined if the guardian is switched off, or failed and has nothing to tell the user. */
  outcome: Outcome | undefined;
  /** Set if the event was measured and handled to its end. The context's snapshot is up to date. */
  measured?: { context: AgentContext; measurement: Measurement };
}

/** Handles one event of any host. It never throws. */
export async function handleEvent<Payload>(
  system: System,
  host: EventHost<Payload>,
  parsed: Parsed<Payload>,
): Promise<Handled> {
  let measured: Handled["measured"];
  const outcome = await runSafely(system, host, parsed, async (context) => {
    let measurement: Measurement | undefined;
    const measure = async () => {
      measurement = await host.measure(context, parsed.payload);
      return measurement;
    };
    const outcome = await outcomeOf({ context, host, measure, room: parsed.room }, host, parsed);
    measured = measurement && { context, measurement };
    return outcome;
  });
  return { outcome, measured };
}

async function outcomeOf<Payload>(
  turn: Turn,
  host: EventHost<Payload>,
  { address, event }: Parsed<Payload>,
): Promise<Outcome> {
  const { context, measure, room } = turn;
  if (host.abilities.writesTo === "project" && (!context.agent || !context.session.handoffStem))
    await chooseHandoffFolder(context.system, context.session, address.cwd);

  await continueIfForked(context, host).catch(context.system.log);

  if (event.type === "step") return onStep(turn, event);
  if (event.type === "prompt") return onPrompt(turn, event);
  if (event.type === "stopping") return onStopping(turn, event);

  switch (event.type) {
    case "sessionStarted":
      return startSession(context, host, event, room);
    case "sessionEnded":
      await endSession(context, event.reason);
      return {};
    case "compacting":
      return beforeCompaction(context, await measure(), event.automatic);
    case "compactionProposed":
      return answerCompaction(turn, event);
    case "recordLost":
      return replaceLostRecord(turn);
    case "compacted":
      await explainSummary(turn).catch(context.system.log);
      return event.at === undefined || isAfterStart(context.snapshot, event.at)
        ? restoreAfterReset(context, "compaction", room)
        : restoreAgain(context, room);
    case "toolStarting":
      return (await isApproved(context, event.call))
        ? { approved: true }
        : beforeTool(context, event.call, measure);
    case "permissionNeeded":
      return { approved: await isApproved(context, event.call) };
    case "skillStarting":
      return event.ours
        ? { toAgent: await host.runSkill?.(context, event) }
        : beforeSkill(context, event.name, await measure());
    case "continuationStarted":
      return handToSubagent(context);
    case "subagentEnded":
      await saveAgentCost(context, event.agentType, event.report);
      return {};
  }
}
