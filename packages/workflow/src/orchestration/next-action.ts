import { inferred, type NextAction, type Position, stated } from "../position.ts";
import { isDone, isOpen, isRunning, statusOf } from "../status.ts";
import { at, type Data, listOf, textAt, textOf } from "../yaml/data.ts";
import type { CurrentStep } from "./current-step.ts";
import { byId } from "./ids.ts";
import { findPhase } from "./pipelines.ts";
import type { Workflow } from "./workflow.ts";

const INSTRUCTION =
  /^(?:run|execute|start|begin|launch|continue|(?:re-?)?score) (?:phase ([\d.]{0,9}\d)|([\w-]+))/i;

export function nextActionOf(
  workflow: Workflow,
  step: CurrentStep,
  agents: Position["agents"],
): NextAction | null {
  const immediate = immediateActions(workflow.file);
  const pending = immediate && !finishedTargetOf(immediate, workflow) ? immediate : undefined;
  return stated(workflow.resumption.nextStep ?? pending) ?? inferred(impliedStep(workflow, step, agents));
}

export function immediateActions(file: Data): string | undefined {
  const actions = at(file, "next_actions");
  const immediate = actions instanceof Map ? actions.get("immediate") : actions;
  const texts = listOf(immediate).flatMap((action) => textOf(action) ?? textAt(action, "action") ?? []);
  return texts.join("\n") || undefined;
}

/** The phase or gate that an instruction such as "Execute Phase 2" is about, if that is already done. */
export function finishedTargetOf(instruction: string, { pipelines, gates }: Workflow): string | undefined {
  const [, number, name] = INSTRUCTION.exec(instruction) ?? [];
  const phases = pipelines.flatMap((pipeline) => findPhase(pipeline, number) ?? []);
  if (phases.length > 0 && phases.every(isDone)) return `phase ${number}`;
  return byId(gates.filter(isDone))(name)?.id;
}

function impliedStep(workflow: Workflow, step: CurrentStep, agents: Position["agents"]): string | undefined {
  const { gate, barrier, behind, phase } = step;
  if (gate) return `Take quality gate ${gate.id} to a pass.`;
  if (barrier && behind.length === 0) return `Complete barrier ${barrier.id}.`;
  if (!phase || isDone(phase)) return openSection(workflow.file);
  const names = [...agents.running, ...agents.next].join(", ");
  const title = `phase ${phase.number}${phase.name ? ` (${phase.name})` : ""}`;
  return `${isRunning(phase) ? "Continue" : "Start"} ${title}${names && ` with ${names}`}.`;
}

/** Files without phases keep their steps as top-level sections, each with a status. */
function openSection(file: Data): string | undefined {
  for (const [name, section] of file instanceof Map ? file : []) {
    const status = statusOf(textAt(section, "status"));
    if (!status || !isOpen({ status }) || /^(?:workflow|pipeline|resumption)$/.test(name)) continue;
    const task = textAt(section, "task_id");
    return `${isRunning({ status }) ? "Continue" : "Start"} ${name}${task ? ` (${task})` : ""}.`;
  }
  return undefined;
}
