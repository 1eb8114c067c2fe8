import type { WorkflowKind } from "@context-guardian/core/internal";

/**
 * Where a workflow stands, as plain JSON. Every key is always present.
 * Statuses are the file's own words, in lower case and with spaces: IN_PROGRESS is "in progress".
 */
export interface Position {
  kind: WorkflowKind;
  name: string | null;
  pattern: Pattern | null;
  finished: boolean;
  status: string | null;
  /** The file's own summary of where things stand. */
  summary: string | null;
  phase: Phase | null;
  progress: Progress[];
  agents: { running: string[]; next: string[] };
  /** The quality gate that is open or due. */
  gate: Gate | null;
  /** Every gate reached so far, the current one included. */
  gates: Gate[];
  /** The parallel pipelines or agents, by whether they have reached the barrier. */
  branches: { done: string[]; remaining: string[] } | null;
  /** Where the branches join: a barrier or, without one, the gate or phase that follows them. */
  barrier: string | null;
  nextAction: NextAction | null;
  /** As written, the most important first. Nothing has checked where these lead. */
  filesToRead: string[];
  /** One sentence for each place where the file contradicts itself or its format. */
  disagreements: string[];
  /** When the file's author last updated it, in ISO 8601. */
  updatedAt: string | null;
}

export type Pattern = "sequential" | "cross-pollinated" | "fan-out";

export interface Phase {
  /** Usually a number, but "30.1" and "revision" occur too. */
  id: string;
  name: string | null;
  total: number | null;
  status: string | null;
}

export interface Progress {
  /** What is counted, such as "phases" or "items". */
  unit: string;
  done: number;
  total: number;
}

export interface Gate {
  id: string;
  status: string | null;
  /** 0 before the first. */
  iteration: number;
  maxIterations: number | null;
  /** The oldest first. */
  scores: number[];
}

export interface NextAction {
  text: string;
  source: "stated" | "inferred";
}

export function blankPosition(kind: WorkflowKind): Position {
  return {
    kind,
    name: null,
    pattern: null,
    finished: false,
    status: null,
    summary: null,
    phase: null,
    progress: [],
    agents: { running: [], next: [] },
    gate: null,
    gates: [],
    branches: null,
    barrier: null,
    nextAction: null,
    filesToRead: [],
    disagreements: [],
    updatedAt: null,
  };
}

export function stated(text: string | undefined): NextAction | null {
  return text ? { text, source: "stated" } : null;
}

export function inferred(text: string | undefined): NextAction | null {
  return text ? { text, source: "inferred" } : null;
}

/** Phase numbers may run on across milestones while the total does not, and "30 of 16" helps nobody. */
export function plausibleTotal(id: string, total: number | undefined): number | null {
  return total && Math.floor(Number(id)) <= total ? total : null;
}

export function progressOf<T>(unit: string, items: readonly T[], isDone: (item: T) => boolean): Progress[] {
  return items.length > 0 ? [{ unit, done: items.filter(isDone).length, total: items.length }] : [];
}

export function isoTime(text: string | undefined): string | null {
  return text && /^\d{4}-\d\d-\d\d/.test(text) && !Number.isNaN(Date.parse(text)) ? text : null;
}
