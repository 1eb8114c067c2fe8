import {
  type Cost,
  costFrom,
  type Dispatched,
  digestOf,
  estimateTokens,
  formatCount,
  judgePlan,
  oneLine,
  probablyOverflows,
  type Reading,
  TAG,
  tokensAfter,
  tokensOf,
  type Words,
} from "@context-guardian/core/internal";
import * as z from "zod/mini";
import type { Guarded } from "../guard/context.ts";
import { join } from "../path.ts";
import { recordFile } from "../state/files.ts";
import { projectDir } from "../state/paths.ts";

type Kind = "agent" | "skill";

const SAMPLES = 20;
/** An allowance for the brief that an agent is launched with, and the host's frame around its report. */
const BRIEF = 500;

const schema = () => z.object({ version: z.literal(1), samples: z.record(z.string(), z.array(z.number())) });

function costsFile({ system, session }: Guarded) {
  return recordFile(system, join(projectDir(system, session.project), "costs.json"), schema);
}

async function recordCost(guarded: Guarded, kind: Kind, name: string, tokens: number): Promise<void> {
  const key = `${kind} ${name}`;
  await costsFile(guarded).change((costs) => ({
    version: 1 as const,
    samples: { ...costs?.samples, [key]: [...(costs?.samples[key] ?? []), tokens].slice(-SAMPLES) },
  }));
}

export async function recordSkillCosts(guarded: Guarded, { effects }: Dispatched): Promise<void> {
  for (const effect of effects) {
    if (effect.type === "skillEnded") await recordCost(guarded, "skill", effect.skill, effect.tokens);
  }
}

/** The host's summariser ends like a subagent, but has no type. */
export async function recordAgentCost(
  guarded: Guarded,
  type: string | undefined,
  report = "",
): Promise<void> {
  if (type) await recordCost(guarded, "agent", type, BRIEF + estimateTokens(report));
}

/** What a skill, or `count` agents, will add to a context. With no name, agents of any type are meant. */
export async function expectedCost(
  guarded: Guarded,
  limit: number,
  { kind, name, count = 1 }: { kind: Kind; name?: string; count?: number },
): Promise<Cost> {
  const all = Object.entries((await costsFile(guarded).read())?.samples ?? {});
  const matching = all.filter(([key]) => (name ? key === `${kind} ${name}` : key.startsWith(`${kind} `)));
  const what = `${count > 1 || !name ? `${count} × ` : ""}${kind}${name ? ` ${oneLine(name, 80)}` : ""}`;
  const cost = costFrom(
    kind,
    what,
    matching.flatMap(([, samples]) => samples),
    count,
  );
  const { budgets } = guarded.policy;
  const budget = kind === "skill" && name && Object.hasOwn(budgets, name) && budgets[name];
  if (!budget || cost.basis === "learned") return cost;
  const high = tokensOf(budget, limit);
  return { ...cost, low: Math.round(high / 2), high, basis: "configured" };
}

/** One note in each context for a launch that probably will not fit. */
export async function launchNote(
  guarded: Guarded,
  reading: Reading,
  kind: Kind,
  name: string,
): Promise<Words> {
  const { snapshot, policy } = guarded;
  const cost = await expectedCost(guarded, reading.limit, { kind, name });
  const verdict = judgePlan([cost], tokensAfter(snapshot.memory, reading), reading.limit, policy);
  if (!probablyOverflows(verdict) || !(await isFirstTime(guarded, `${kind} ${name}`))) return {};
  const basis =
    cost.basis === "default" ? "a default, as none has been measured here" : `${cost.basis} for this project`;
  const range = `${formatCount(cost.low)} to ${formatCount(cost.high)} tokens (${basis})`;
  return {
    toAgent: `${TAG} The ${cost.what} probably will not fit: it takes ${range}, and about ${formatCount(verdict.room)} are left. Nothing is blocked; consider saving a handoff first.`,
  };
}

/** True once for each subject in each context, however many hooks ask at once. */
export function isFirstTime({ system, dir, snapshot }: Guarded, subject: string): Promise<boolean> {
  return system.create(join(dir, "noted", `${snapshot.memory.resets}-${digestOf(subject)}`), "");
}
