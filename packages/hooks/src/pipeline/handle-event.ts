import { isAfterStart } from "@context-guardian/core/internal";
import { recordAgentCost } from "../budget/costs.ts";
import { isApproved } from "../handoff/approval.ts";
import { chooseHandoffFolder } from "../handoff/project-folder.ts";
import type { System } from "../runtime/system.ts";
import type { AgentContext } from "../sessions/context.ts";
import { beforeSkill, beforeTool } from "./before-tool.ts";
import type { EventHost, Outcome, Parsed } from "./host.ts";
import { beforeCompaction, handToSubagent, reset, restoreAgain } from "./restore.ts";
import { runSafely } from "./run-safely.ts";
import { continueIfForked, endSession, startSession } from "./session-events.ts";
import { onPrompt, onStep, onStopping, type Turn } from "./turn-events.ts";

/** One event of any host, from its payload to its answer. Undefined is no answer. */
export async function handleEvent<Payload, Answer>(
  system: System,
  host: EventHost<Payload, Answer>,
  input: unknown,
): Promise<Answer | undefined> {
  const parsed = host.parse(system, input);
  if (!parsed) return undefined;
  const outcome = await runSafely(system, host, parsed, (context) => outcomeOf(context, host, parsed));
  return outcome && host.answer(outcome, parsed.payload);
}

async function outcomeOf<Payload>(
  context: AgentContext,
  host: EventHost<Payload>,
  { address, event, payload, room }: Parsed<Payload>,
): Promise<Outcome> {
  if (host.abilities.writesTo === "project" && (!context.agent || !context.session.handoffStem))
    await chooseHandoffFolder(context.system, context.session, address.cwd);

  const measure = () => host.measure(context, payload);
  const turn: Turn = { context, host, measure, room };
  if (event.type === "step") return onStep(turn, event);
  if (event.type === "prompt") return onPrompt(turn, event);
  if (event.type === "stopping") return onStopping(turn, event);

  await continueIfForked(context, host).catch(context.system.log);
  switch (event.type) {
    case "sessionStarted":
      return startSession(context, host, event);
    case "sessionEnded":
      await endSession(context, event.reason);
      return {};
    case "compacting":
      return beforeCompaction(context, await measure(), event.automatic);
    case "compacted":
      return event.at === undefined || isAfterStart(context.snapshot, event.at)
        ? reset(context, "compaction", room)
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
      await recordAgentCost(context, event.agentType, event.report);
      return {};
  }
}
