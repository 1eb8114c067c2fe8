import { isDone, isOpen, isRunning, statusOf } from "../status.ts";
import { at, entriesOf, numberAt, textAt, textsOf } from "../yaml/data.ts";
import { agentsAreStale } from "./agents.ts";
import type { CurrentStep } from "./current-step.ts";
import { byId, sameId } from "./ids.ts";
import { finishedTargetOf, immediateActions } from "./next-action.ts";
import { findPhase, readListedAgents } from "./pipelines.ts";
import type { Workflow } from "./workflow.ts";

type Check = (workflow: Workflow, step: CurrentStep) => Generator<string>;

const SCHEMA_STATUSES = /^(?:active|paused|complete|failed|cancelled)$/;

/** The most important first. */
const CHECKS: readonly Check[] = [statuses, finishedTargets, phases, gate, agents, queue, resumptionSchema];

export function disagreementsOf(workflow: Workflow, step: CurrentStep): string[] {
  return CHECKS.flatMap((check) => [...check(workflow, step)]);
}

function* statuses({ status, resumption, pipelines }: Workflow): Generator<string> {
  const effective = resumption.status ?? status;
  if (status && status !== effective && !(isDone({ status }) && isDone({ status: effective }))) {
    yield `resumption says the workflow is ${effective}, but its status is ${status}.`;
  }
  const all = pipelines.flatMap((pipeline) => pipeline.phases);
  if (effective && isOpen({ status: effective }) && all.length > 0 && all.every(isDone)) {
    yield `Every phase is complete, but the workflow is ${effective}.`;
  }
  const open = all.find(isOpen);
  if (open && effective?.startsWith("complete"))
    yield `The workflow is ${effective}, but phase ${open.number} is not.`;
}

function* finishedTargets(workflow: Workflow): Generator<string> {
  const sources = {
    "resumption.next_step": workflow.resumption.nextStep,
    "next_actions.immediate": immediateActions(workflow.file),
  };
  for (const [field, instruction] of Object.entries(sources)) {
    const target = instruction && finishedTargetOf(instruction, workflow);
    if (target) yield `${field} still calls for ${target}, which is marked done.`;
  }
}

function* phases(
  { resumption }: Workflow,
  { pipeline, phase, gateAhead, barrier }: CurrentStep,
): Generator<string> {
  if (!pipeline || !phase) return;
  const declared = findPhase(pipeline, pipeline.currentPhase);
  const fromResumption = findPhase(pipeline, resumption.phase) !== undefined;
  const running = pipeline.phases.find(isRunning);
  const following = pipeline.phases.find(isOpen);
  if (declared && declared !== phase) {
    const source = fromResumption ? "resumption says" : "The statuses point to";
    yield `${source} phase ${phase.number}, but the pipeline's current_phase is ${declared.number}.`;
  } else if (running && running !== phase && !isRunning(phase)) {
    yield `The current phase is given as ${phase.number}, but phase ${running.number} is in progress.`;
  } else if (fromResumption && isDone(phase) && following && !gateAhead && !barrier) {
    yield `resumption says phase ${phase.number}, which is marked done; phase ${following.number} is open.`;
  } else if (!declared && !running && !resumption.phase && isDone(phase) && following) {
    yield "No current_phase is given and no phase is in progress, so the phase is inferred.";
  }
}

function* gate({ resumption, barriers, gates, file }: Workflow, step: CurrentStep): Generator<string> {
  const claimed = byId(gates)(textAt(file, "resumption.quality_trajectory.current_gate"));
  if (claimed && isDone(claimed))
    yield `resumption says ${claimed.id} is the current gate, but it has passed.`;
  if (!step.gate) return;
  const { id, status, barrier, scores } = step.gate;
  const saidRunning = statusOf(resumption.summary)?.includes(`${statusOf(id)} in progress`);
  if (saidRunning && status && !isRunning({ status })) {
    yield `resumption says ${id} is in progress, but its status is ${status}.`;
  }
  const score = numberAt(byId(barriers)(barrier)?.data, "quality_score");
  if (score !== undefined && scores.length === 0) {
    yield `${id} has no score of its own, but ${barrier} records ${score} for it.`;
  }
}

function* agents({ file, pipelines }: Workflow, { phase }: CurrentStep): Generator<string> {
  if (phase && agentsAreStale(phase))
    yield `Phase ${phase.number} is in progress, but all its agents are blocked.`;
  const finished = byId(
    pipelines.flatMap((pipeline) => pipeline.phases.filter(isDone)).flatMap((done) => done.agents),
  );
  const behind = readListedAgents(file).filter(
    (agent) => agent.status && isOpen(agent) && finished(agent.id),
  );
  if (behind.length > 0)
    yield `The agents list shows ${behind.length} as unfinished whose phases are complete.`;
}

function* queue({ file, pipelines }: Workflow, step: CurrentStep): Generator<string> {
  const section = at(file, "execution_queue");
  const groups = entriesOf(at(section, "groups") ?? (Array.isArray(section) ? section : [])).map((group) => ({
    ...group,
    status: statusOf(textAt(group.data, "status")),
  }));
  const current = byId(groups)(textAt(section, "current_group"));
  const running = groups.find(isRunning);
  if (current && running && !isRunning(current)) {
    yield `execution_queue.current_group is ${current.id}, but group ${running.id} is in progress.`;
  }
  const finished = byId(
    pipelines.flatMap(({ phases }) => phases).flatMap(({ agents }) => agents.filter(isDone)),
  );
  const members = textsOf(at(current?.data, "agents"));
  if (current?.status && isOpen(current) && members.length > 0 && members.every(finished)) {
    yield `execution_queue still stands at group ${current.id}, whose agents are done.`;
  }
  const ofGate = groups.find(({ data }) => sameId(textAt(data, "gate"), step.gate?.id));
  if (ofGate && isDone(ofGate)) {
    yield `execution_queue marks the group of ${step.gate?.id} complete, but that gate has not passed.`;
  }
}

function* resumptionSchema({ resumption, file }: Workflow): Generator<string> {
  const { lastCheckpoint, nested, status, updatedAt } = resumption;
  const latest = textAt(file, "checkpoints.latest_id");
  if (lastCheckpoint && latest && !sameId(lastCheckpoint, latest)) {
    yield `resumption.last_checkpoint is ${lastCheckpoint}, but checkpoints.latest_id is ${latest}.`;
  }
  if (!nested) return;
  if (status && !SCHEMA_STATUSES.test(status))
    yield `The status "${status}" is not one that the schema lists.`;
  if (!updatedAt) yield "resumption has no updated_at, so its age is unknown.";
  const compactions = at(file, "resumption.compaction_events");
  if (numberAt(compactions, "count") && !at(compactions, "events")) {
    yield "resumption counts compactions but lists no events.";
  }
}
