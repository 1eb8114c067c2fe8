import type { Position } from "../position.ts";
import { isDone, isOpen, isRunning } from "../status.ts";
import type { CurrentStep } from "./current-step.ts";
import { type Agent, type Pipeline, type PipelinePhase, readListedAgents } from "./pipelines.ts";
import type { Workflow } from "./workflow.ts";

export function agentsOf(workflow: Workflow, step: CurrentStep): Position["agents"] {
  const { pipelines, file, resumption } = workflow;
  const phaseAgents = pipelines.flatMap(({ phases }) => phases).flatMap(({ agents }) => agents);
  const done = new Set(idsOf(phaseAgents.filter(isDone)));
  const running = idsOf([...phaseAgents, ...readListedAgents(file)].filter(isRunning)).filter(
    (id) => !done.has(id),
  );
  if (step.phase && agentsAreStale(step.phase)) {
    return { running, next: namedIn(resumption.nextStep ?? "", phaseAgents) };
  }
  const activePipelines = step.behind.length > 0 ? step.behind : pipelines;
  const next = activePipelines.flatMap((pipeline) => {
    const phase = upcomingPhase(pipeline, step);
    return phase ? readyAgents(phase, fansOut(phase, workflow)) : [];
  });
  return { running, next: idsOf(next) };
}

/** Which branches have reached the point where they join, and what that point is. */
export function branchesOf(workflow: Workflow, step: CurrentStep): Pick<Position, "branches" | "barrier"> {
  const { barrier, behind, phase, pipeline, gateAhead } = step;
  if (workflow.pipelines.length > 1) {
    const remaining = new Set(behind);
    const done = workflow.pipelines.filter((candidate) => !remaining.has(candidate));
    return { branches: { done: idsOf(done), remaining: idsOf(behind) }, barrier: barrier?.id ?? null };
  }
  if (!phase || !fansOut(phase, workflow) || (isDone(phase) && workflow.pattern !== "fan-out")) {
    return { branches: null, barrier: barrier?.id ?? null };
  }
  const following = pipeline?.phases[pipeline.phases.indexOf(phase) + 1];
  const hasFinished = (agent: Agent): boolean => isDone(agent) || isDone(phase);
  return {
    branches: {
      done: idsOf(phase.agents.filter(hasFinished)),
      remaining: idsOf(phase.agents.filter((agent) => !hasFinished(agent))),
    },
    barrier: barrier?.id ?? gateAhead?.id ?? (following ? `phase ${following.number}` : null),
  };
}

/** A phase cannot be under way with every agent blocked: their statuses were never updated. */
export function agentsAreStale(phase: PipelinePhase): boolean {
  return (
    isRunning(phase) && phase.agents.length > 0 && phase.agents.every(({ status }) => status === "blocked")
  );
}

function upcomingPhase(
  pipeline: Pipeline,
  { pipeline: lead, phase }: CurrentStep,
): PipelinePhase | undefined {
  const from = pipeline === lead && phase ? pipeline.phases.indexOf(phase) : 0;
  return pipeline.phases.slice(from).find(isOpen);
}

function fansOut({ mode, agents }: PipelinePhase, { pattern }: Workflow): boolean {
  return agents.length > 1 && (mode ? mode === "parallel" : pattern === "fan-out");
}

function readyAgents({ agents }: PipelinePhase, parallel: boolean): Agent[] {
  const open = new Set(idsOf(agents.filter(isOpen)));
  const waiting = agents.filter((agent) => isOpen(agent) && !isRunning(agent));
  return parallel
    ? waiting.filter(({ waitsFor }) => !waitsFor.some((id) => open.has(id)))
    : waiting.slice(0, 1);
}

/** Each run of an agent gets a new serial number, so scorer-005 in the text is the file's scorer-001. */
function namedIn(text: string, agents: readonly Agent[]): string[] {
  const role = (id: string): string => id.replace(/-\d+$/, "");
  const roles = new Set(agents.map(({ id }) => role(id)));
  return [...new Set(text.match(/[\w-]+/g))].filter((word) => roles.has(role(word)));
}

function idsOf(items: readonly { id: string }[]): string[] {
  return [...new Set(items.map(({ id }) => id))];
}
