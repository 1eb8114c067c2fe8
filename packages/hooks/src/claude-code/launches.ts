import type { Words } from "@context-guardian/core/internal";
import { launchNote, recordSkillCosts } from "../chores/costs.ts";
import { staleResumptionNote } from "../chores/stale-resumption.ts";
import { advance } from "../guard/advance.ts";
import { together } from "../guard/answer.ts";
import type { Guarded } from "../guard/context.ts";
import { measure } from "./measure.ts";
import type { Payload } from "./payload.ts";
import { OWN_SKILL, runOwnSkill, skillCallOf } from "./skills.ts";
import { callOf } from "./tools.ts";

/** Notes before a tool launches a skill or an agent, or edits a workflow. Nothing is blocked. */
export async function beforeTool(guarded: Guarded, payload: Payload): Promise<Words> {
  const skill = payload.tool_name === "Skill" && skillCallOf(payload.tool_input);
  if (skill) return startSkill(guarded, payload, skill.name, skill.args);
  const { agent, edits: [edited] = [] } = callOf(payload.tool_name ?? "", payload.tool_input);
  if (!agent) return edited ? staleResumptionNote(guarded, edited) : {};
  const { reading } = await measure(guarded, payload);
  return together(
    await launchNote(guarded, reading, "agent", agent.type),
    await staleResumptionNote(guarded),
  );
}

/** A skill that the user types, rather than one that the model calls. */
export async function expandSkill(guarded: Guarded, payload: Payload): Promise<Words> {
  return payload.command_name
    ? startSkill(guarded, payload, payload.command_name, payload.command_args ?? "")
    : {};
}

async function startSkill(guarded: Guarded, payload: Payload, name: string, args: string): Promise<Words> {
  if (name.startsWith(OWN_SKILL))
    return { toAgent: await runOwnSkill(guarded, name.slice(OWN_SKILL.length), args) };
  const { reading } = await measure(guarded, { ...payload, prompt: undefined });
  const looked = await advance(guarded, { type: "look", at: Date.now(), reading });
  await recordSkillCosts(guarded, await advance(guarded, { type: "skill", name }));
  return together(looked, await launchNote(guarded, reading, "skill", name));
}
