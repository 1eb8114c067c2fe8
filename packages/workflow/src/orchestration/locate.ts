import {
  blankPosition,
  isoTime,
  type Phase,
  type Position,
  type Progress,
  plausibleTotal,
  progressOf,
  stated,
} from "../position.ts";
import { isDone, isRejected, isRunning } from "../status.ts";
import type { Data } from "../yaml/data.ts";
import { agentsOf, branchesOf } from "./agents.ts";
import { type CurrentStep, currentStepOf } from "./current-step.ts";
import { disagreementsOf } from "./disagreements.ts";
import { isUnpassed, toPublicGate } from "./gates.ts";
import { nextActionOf } from "./next-action.ts";
import { findPhase, type Pipeline, type PipelinePhase } from "./pipelines.ts";
import { type Workflow, workflowOf } from "./workflow.ts";

/** Works out where the workflow in an ORCHESTRATION.yaml stands. */
export function locate(file: Data): Position {
  const workflow = workflowOf(file);
  const step = currentStepOf(workflow);
  const { resumption, gates } = workflow;
  const status = resumption.status ?? workflow.status;
  const reached = gates.filter(
    (gate) => gate === step.gate || gate.iteration > 0 || isDone(gate) || isRunning(gate) || isRejected(gate),
  );
  const record: Position = {
    ...blankPosition("orchestration"),
    name: workflow.name ?? null,
    pattern: workflow.pattern,
    status,
    summary: resumption.summary ?? null,
    progress: progress(workflow),
    gates: reached.map(toPublicGate),
    filesToRead: resumption.filesToRead,
    disagreements: disagreementsOf(workflow, step),
    updatedAt: isoTime(resumption.updatedAt),
  };

  if (status ? isDone({ status }) : nothingIsLeft(workflow)) {
    const { pipeline } = step;
    const last = pipeline?.phases.findLast(isDone);
    return {
      ...record,
      finished: true,
      phase: pipeline && last ? phaseIn(pipeline, last) : null,
      nextAction: stated(resumption.nextStep),
    };
  }
  const agents = agentsOf(workflow, step);
  return {
    ...record,
    ...branchesOf(workflow, step),
    phase: currentPhase(workflow, step),
    agents,
    gate: step.gate ? toPublicGate(step.gate) : null,
    nextAction: nextActionOf(workflow, step, agents),
  };
}

function nothingIsLeft({ pipelines, barriers, gates }: Workflow): boolean {
  const phases = pipelines.flatMap((pipeline) => pipeline.phases);
  return phases.length > 0 && [...phases, ...barriers].every(isDone) && !gates.some(isUnpassed);
}

function currentPhase({ resumption }: Workflow, { pipeline, phase }: CurrentStep): Phase | null {
  // In the nested layout, phase 0 means that nothing has started.
  const claimed = resumption.phase === "0" ? undefined : resumption.phase;
  if (pipeline && phase && (!claimed || findPhase(pipeline, claimed))) return phaseIn(pipeline, phase);
  const id = claimed ?? pipeline?.currentPhase;
  if (!id) return null;
  return {
    id,
    name: resumption.phaseName ?? null,
    total: plausibleTotal(id, pipeline?.totalPhases),
    status: null,
  };
}

function phaseIn({ totalPhases }: Pipeline, { number, name, status }: PipelinePhase): Phase {
  return { id: number, name: name ?? null, total: plausibleTotal(number, totalPhases), status };
}

function progress({ pipelines, barriers }: Workflow): Progress[] {
  return [
    ...pipelines.flatMap(({ id, phases }) =>
      progressOf(pipelines.length > 1 ? `${id} phases` : "phases", phases, isDone),
    ),
    ...progressOf("barriers", barriers, isDone),
  ];
}
