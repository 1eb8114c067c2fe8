import { type Call, type Messages, mergeMessages } from "@context-guardian/core/internal";
import type { AgentContext } from "../state/context.ts";
import { launchNote, saveSkillCosts } from "../state/learned-costs.ts";
import type { Measurement } from "../state/measurement.ts";
import { sendEvent } from "./send-event.ts";
import { staleResumptionNote } from "./workflow/stale-resumption.ts";

/** Notes for a tool that is about to launch a subagent or edit a workflow file. Nothing is blocked. */
export async function beforeTool(
  context: AgentContext,
  { agent, edits: [edited] = [] }: Call,
  measure: () => Promise<Measurement>,
): Promise<Messages> {
  if (!agent) return edited ? staleResumptionNote(context, edited) : {};
  const { reading } = await measure();
  return mergeMessages(
    await launchNote(context, reading, "agent", agent.type),
    await staleResumptionNote(context),
  );
}

/** Starts to count what a skill costs, and warns if it probably will not fit. */
export async function beforeSkill(
  context: AgentContext,
  name: string,
  { reading }: Measurement,
): Promise<Messages> {
  const looked = await sendEvent(context, { type: "look", at: Date.now(), reading });
  await saveSkillCosts(context, await sendEvent(context, { type: "skill", name }));
  return mergeMessages(looked, await launchNote(context, reading, "skill", name));
}
