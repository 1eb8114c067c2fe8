import { isDone, statusOf } from "../status.ts";
import { at, type Data, entriesOf, textAt, textsOf } from "../yaml/data.ts";
import { idKey, phaseNumberIn } from "./ids.ts";
import type { Pipeline, PipelinePhase } from "./pipelines.ts";

export interface Barrier {
  id: string;
  /** Its place among the barriers, counted from 0. */
  index: number;
  status: string | null;
  /** The phases that lead to it, by id or number. */
  after: string[];
  data: Data;
}

/** An entry without a status is a remark, not a barrier. */
export function readBarriers(file: Data): Barrier[] {
  return entriesOf(at(file, "barriers"))
    .filter(({ data }) => textAt(data, "status"))
    .map(({ id, data }, index) => ({
      id,
      index,
      status: statusOf(textAt(data, "status")),
      after: (data instanceof Map ? [...data] : [])
        .filter(([key]) => /^(?:depends_on|after_phases?)$|phase_after$/.test(key))
        .flatMap(([, value]) => textsOf(value)),
      data,
    }));
}

/** Tells whether a pipeline has finished every phase that it runs before the barrier. */
export function arrivalAt(barrier: Barrier): (pipeline: Pipeline) => boolean {
  const key = idKey(barrier.id);
  const named = new Set(barrier.after.map((name) => idKey(name.replace(/\.phase\./i, "phase"))));
  const firstNumber = phaseNumberIn(barrier.after[0] ?? "");
  return ({ id, alias = id, phases }) => {
    const owners = [id, alias].map(idKey);
    const isNamed = (phase: PipelinePhase): boolean =>
      named.has(idKey(phase.id)) || owners.some((owner) => named.has(`${owner}phase${phase.number}`));
    // How many phases come first, by each of the ways in which files link the two.
    const counts = [
      phases.findLastIndex(({ barrierAfter }) => barrierAfter && idKey(barrierAfter) === key) + 1,
      phases.findLastIndex(isNamed) + 1,
      phases.findIndex(({ waitsFor }) => waitsFor.some((other) => idKey(other) === key)),
      phases.findLastIndex(({ number }) => number === firstNumber) + 1,
    ];
    return phases.slice(0, counts.find((count) => count > 0) ?? barrier.index + 1).every(isDone);
  };
}
