import { isDone, isOpen, isRejected, isRunning } from "../status.ts";
import { textAt } from "../yaml/data.ts";
import { arrivalAt, type Barrier } from "./barriers.ts";
import { isUnpassed, type PlacedGate } from "./gates.ts";
import { byId } from "./ids.ts";
import { findPhase, type Pipeline, type PipelinePhase } from "./pipelines.ts";
import type { Workflow } from "./workflow.ts";

/** The phase, gate and barrier that the workflow has reached. */
export interface CurrentStep {
  barrier: Barrier | undefined;
  /** The pipelines that have yet to reach the barrier or, without one, their end. */
  behind: Pipeline[];
  /** The pipeline whose phase stands for the whole workflow. */
  pipeline: Pipeline | undefined;
  phase: PipelinePhase | undefined;
  /** The gate that is open or due. */
  gate: PlacedGate | undefined;
  /** The gate that follows the phase, due or not. */
  gateAhead: PlacedGate | undefined;
}

type GateAfter = (phase: PipelinePhase) => PlacedGate | undefined;

export function currentStepOf(workflow: Workflow): CurrentStep {
  const { pipelines, barriers, gates, resumption, file } = workflow;
  const open = gates.filter(isUnpassed);
  const atBarrier = byId(open.flatMap((gate) => (gate.barrier ? [{ id: gate.barrier, gate }] : [])));
  const afterPhase = byId(open.flatMap((gate) => (gate.afterPhase ? [{ id: gate.afterPhase, gate }] : [])));
  const named = byId(open);
  const gateAfter: GateAfter = (phase) =>
    named(phase.gateAfter) ??
    (afterPhase(phase.id) ?? afterPhase(phase.number) ?? atBarrier(phase.barrierAfter))?.gate;

  const barrier = barriers.find((candidate) => isOpen(candidate) || atBarrier(candidate.id));
  const hasArrived = barrier ? arrivalAt(barrier) : ({ phases }: Pipeline) => phases.every(isDone);
  const behind = pipelines.filter((candidate) => !hasArrived(candidate));
  const pipeline = behind[0] ?? pipelines[0];
  const atJoin = barrier !== undefined && behind.length === 0;
  const phase =
    pipeline && (findPhase(pipeline, resumption.phase) ?? activePhase(pipeline, gateAfter, atJoin));
  const gateAhead = phase && gateAfter(phase);

  const gate =
    named(textAt(file, "resumption.quality_trajectory.current_gate")) ??
    open.find((candidate) => isRunning(candidate) || isRejected(candidate) || candidate.iteration > 0) ??
    (barrier && (atJoin || isDone(barrier)) ? atBarrier(barrier.id)?.gate : undefined) ??
    (phase && isDone(phase) && !gateAhead?.barrier ? gateAhead : undefined) ??
    gateToRun(resumption.nextStep, open);
  return { barrier, behind, pipeline, phase, gate, gateAhead };
}

/** A finished phase stays the current one for as long as its gate or barrier holds the next one back. */
function activePhase(pipeline: Pipeline, gateAfter: GateAfter, atJoin: boolean): PipelinePhase | undefined {
  const { phases } = pipeline;
  const declared = findPhase(pipeline, pipeline.currentPhase);
  if (declared && isOpen(declared)) return declared;
  const lastDone = phases.findLast(isDone);
  const heldBack = lastDone && (atJoin || gateAfter(lastDone)) ? lastDone : undefined;
  return phases.find(isRunning) ?? heldBack ?? phases.find(isOpen) ?? lastDone;
}

function gateToRun(nextStep: string | undefined, open: readonly PlacedGate[]): PlacedGate | undefined {
  const target = /^(?:run|execute|(?:re-?)?score) ([\w-]+)/i.exec(nextStep ?? "")?.[1];
  return byId(open)(target);
}
