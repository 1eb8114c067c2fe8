import {
  type Cost,
  costFrom,
  type Dispatched,
  estimateTokens,
  formatCount,
  judgePlan,
  type Messages,
  oneLine,
  probablyOverflows,
  type Reading,
  TAG,
  tokensAfterStep,
  tokensOf,
} from "@context-guardian/core/internal";
import * as z from "zod/mini";
import type { AgentContext } from "./context.ts";
import { jsonFile } from "./files.ts";
import { projectPath } from "./folder.ts";
import { markInContext } from "./open-context.ts";

type Kind = "agent" | "skill";

const MAX_SAMPLES = 20;
/** Roughly the prompt that an agent is launched with, plus the text that the host puts around its report. */
const BRIEF_TOKENS = 500;

const schema = () => z.object({ version: z.literal(1), samples: z.record(z.string(), z.array(z.number())) });

function costsFile({ system, session }: AgentContext) {
  return jsonFile(system, projectPath(system, session.project, "costs.json"), schema);
}

async function saveCost(context: AgentContext, kind: Kind, name: string, tokens: number): Promise<void> {
  const key = `${kind} ${name}`;
  await costsFile(context).change((costs) => ({
    version: 1 as const,
    samples: { ...costs?.samples, [key]: [...(costs?.samples[key] ?? []), tokens].slice(-MAX_SAMPLES) },
  }));
}

export async function saveSkillCosts(context: AgentContext, { skillCost }: Dispatched): Promise<void> {
  if (skillCost) await saveCost(context, "skill", skillCost.skill, skillCost.tokens);
}

/** The host's summariser ends like a subagent, but has no type. */
export async function saveAgentCost(
  context: AgentContext,
  type: string | undefined,
  report = "",
): Promise<void> {
  if (type) await saveCost(context, "agent", type, BRIEF_TOKENS + estimateTokens(report));
}

/** What a skill, or `count` agents, will add to a context. With no name, agents of any type are meant. */
export async function expectedCost(
  context: AgentContext,
  limit: number,
  { kind, name, count = 1 }: { kind: Kind; name?: string; count?: number },
): Promise<Cost> {
  const all = Object.entries((await costsFile(context).read())?.samples ?? {});
  const matching = all.filter(([key]) => (name ? key === `${kind} ${name}` : key.startsWith(`${kind} `)));
  const what = `${count > 1 || !name ? `${count} × ` : ""}${kind}${name ? ` ${oneLine(name, 80)}` : ""}`;
  const cost = costFrom(
    kind,
    what,
    matching.flatMap(([, samples]) => samples),
    count,
  );
  const { budgets } = context.policy;
  const budget = kind === "skill" && name && Object.hasOwn(budgets, name) && budgets[name];
  if (!budget || cost.basis === "learned") return cost;
  const high = tokensOf(budget, limit);
  return { ...cost, low: Math.round(high / 2), high, basis: "configured" };
}

/** Warns, once in each context, that an agent or a skill probably will not fit. */
export async function launchNote(
  context: AgentContext,
  reading: Reading,
  kind: Kind,
  name: string,
): Promise<Messages> {
  const { snapshot, policy } = context;
  const cost = await expectedCost(context, reading.limit, { kind, name });
  const verdict = judgePlan([cost], tokensAfterStep(snapshot, reading), reading.limit, policy);
  if (!probablyOverflows(verdict) || !(await markInContext(context, `${kind} ${name}`).set())) return {};
  const basis =
    cost.basis === "default" ? "a default, as none has been measured here" : `${cost.basis} for this project`;
  const range = `${formatCount(cost.low)} to ${formatCount(cost.high)} tokens (${basis})`;
  return {
    toAgent: `${TAG} The ${cost.what} probably will not fit: it takes ${range}, and about ${formatCount(verdict.room)} are left. Nothing is blocked; consider saving a handoff first.`,
  };
}
