import type { Messages } from "@context-guardian/core/internal";
import { launchNote, recordSkillCosts } from "../../budget/costs.ts";
import { mergeMessages } from "../../command-hook/answer.ts";
import { sendEvent } from "../../pipeline/send-event.ts";
import type { AgentContext } from "../../sessions/context.ts";
import { staleResumptionNote } from "../../workflow/stale-resumption.ts";
import { measure } from "./measure.ts";
import type { Payload } from "./payload.ts";
import { OWN_SKILL, runOwnSkill, skillCallOf } from "./skills.ts";
import { callOf } from "./tools.ts";

/** Notes before a tool launches a skill or an agent, or edits a workflow. Nothing is blocked. */
export async function beforeTool(context: AgentContext, payload: Payload): Promise<Messages> {
  const skill = payload.tool_name === "Skill" && skillCallOf(payload.tool_input);
  if (skill) return startSkill(context, payload, skill.name, skill.args);
  const { agent, edits: [edited] = [] } = callOf(payload.tool_name ?? "", payload.tool_input);
  if (!agent) return edited ? staleResumptionNote(context, edited) : {};
  const { reading } = await measure(context, payload);
  return mergeMessages(
    await launchNote(context, reading, "agent", agent.type),
    await staleResumptionNote(context),
  );
}

/** A skill that the user types, rather than one that the model calls. */
export async function expandSkill(context: AgentContext, payload: Payload): Promise<Messages> {
  return payload.command_name
    ? startSkill(context, payload, payload.command_name, payload.command_args ?? "")
    : {};
}

async function startSkill(
  context: AgentContext,
  payload: Payload,
  name: string,
  args: string,
): Promise<Messages> {
  if (name.startsWith(OWN_SKILL))
    return { toAgent: await runOwnSkill(context, name.slice(OWN_SKILL.length), args) };
  const { reading } = await measure(context, { ...payload, prompt: undefined });
  const looked = await sendEvent(context, { type: "look", at: Date.now(), reading });
  await recordSkillCosts(context, await sendEvent(context, { type: "skill", name }));
  return mergeMessages(looked, await launchNote(context, reading, "skill", name));
}
