import type { Gate } from "../position.ts";
import { isOpen, statusOf } from "../status.ts";
import { at, type Data, type Entry, entriesOf, listOf, numberAt, numberOf, textAt } from "../yaml/data.ts";
import type { Barrier } from "./barriers.ts";
import { idKey } from "./ids.ts";

export interface PlacedGate extends Gate {
  afterPhase: string | undefined;
  barrier: string | undefined;
}

const SCORE_LISTS = ["iteration_history", "iteration_scores", "iterations", "score_trajectory", "scores"];
/** These lag behind or run ahead of the gates, so they count only in a file that has no others. */
const SCORE_TABLES = ["quality.gate_scores", "quality.barrier_scores", "quality.phase_scores"];
const MAX_ITERATIONS = ["quality.max_iterations", "workflow.constraints.max_gate_retries"];

/** Merges what each section of the file says about a gate. Where they differ, `resumption` wins. */
export function readGates(file: Data, barriers: readonly Barrier[]): PlacedGate[] {
  const gates = new Map<string, PlacedGate>();
  const maxIterations = numberAt(file, ...MAX_ITERATIONS) ?? null;
  const gateOf = (id: string): PlacedGate => {
    const gate = gates.get(idKey(id)) ?? blankGate(id, maxIterations);
    gates.set(idKey(id), gate);
    return gate;
  };

  for (const { id, data } of entriesOf(at(file, "quality_gates"))) {
    if (data instanceof Map) mergeFields(gateOf(id), data);
  }
  for (const barrier of barriers) {
    const entry = gateEntryOf(barrier);
    if (!entry) continue;
    const gate = mergeFields(gateOf(entry.id), entry.data);
    gate.barrier = barrier.id;
    if (entry.id === barrier.id) gate.status ??= barrier.status;
  }

  if (gates.size === 0) {
    const scored = SCORE_TABLES.flatMap((path) => entriesOf(at(file, path))).filter(({ data }) => data);
    for (const { id, data } of scored)
      addScores(mergeFields(gateOf(id), data), Array.isArray(data) ? scoresOf(data) : scoresOf([data]));
  }

  const trajectory = at(file, "resumption.quality_trajectory");
  for (const { id, data } of entriesOf(at(trajectory, "gates_completed"))) {
    mergeFields(gateOf(id), data).status = statusOf(textAt(data, "status")) ?? "passed";
  }
  for (const { id, data } of entriesOf(at(trajectory, "gates_in_revision"))) {
    mergeFields(gateOf(id), data).status ??= "in revision";
  }
  for (const { id, data } of entriesOf(at(trajectory, "score_history")))
    addScores(gateOf(id), scoresOf(data));
  const current = textAt(trajectory, "current_gate");
  if (current) {
    const gate = gateOf(current);
    gate.status ??= "in progress";
    gate.iteration = Math.max(
      gate.scores.length,
      numberAt(trajectory, "current_gate_iteration") ?? gate.iteration,
    );
  }
  return [...gates.values()];
}

/** A gate without a status holds work back only if it stands after a phase and has never been scored. */
export function isUnpassed(gate: PlacedGate): boolean {
  return gate.status ? isOpen(gate) : gate.afterPhase !== undefined && gate.scores.length === 0;
}

export function toPublicGate({ id, status, iteration, maxIterations, scores }: PlacedGate): Gate {
  return { id, status, iteration, maxIterations, scores };
}

function blankGate(id: string, maxIterations: number | null): PlacedGate {
  return {
    id,
    status: null,
    iteration: 0,
    maxIterations,
    scores: [],
    afterPhase: undefined,
    barrier: undefined,
  };
}

/** A barrier either names its gate or holds it. A gate without an id takes the barrier's. */
function gateEntryOf(barrier: Barrier): Entry | undefined {
  const data = at(barrier.data, "quality_gate") ?? at(barrier.data, "adversary_gate");
  if (data instanceof Map) return { id: textAt(data, "id") ?? barrier.id, data };
  return typeof data === "string" ? { id: data, data: undefined } : undefined;
}

function mergeFields(gate: PlacedGate, data: Data): PlacedGate {
  gate.status = statusOf(textAt(data, "status", "verdict")) ?? gate.status;
  gate.maxIterations = numberAt(data, "max_iterations") ?? gate.maxIterations;
  gate.iteration =
    numberAt(data, "current_iteration", "iterations", "iterations_completed") ?? gate.iteration;
  gate.afterPhase ??= textAt(data, "after_phase");
  gate.barrier ??= textAt(data, "barrier");
  const last = numberAt(data, "final_score", "score");
  for (const key of SCORE_LISTS) addScores(gate, scoresOf(at(data, key)));
  addScores(gate, last === undefined ? [] : [last]);
  return gate;
}

/** Scores are only ever added, so the longest list is the newest. */
function addScores(gate: PlacedGate, scores: number[]): void {
  if (scores.length > gate.scores.length) gate.scores = scores;
  gate.iteration = Math.max(gate.iteration, gate.scores.length);
}

function scoresOf(list: Data): number[] {
  if (typeof list === "string") return [];
  return listOf(list).flatMap(
    (entry) => numberOf(entry) ?? numberAt(entry, "score", "composite_score") ?? [],
  );
}
