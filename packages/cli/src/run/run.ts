import type { System } from "@context-guardian/hooks/internal";
import type { Check } from "./check.ts";
import type { CostReport } from "./cost.ts";
import type { Ending, RunEvent, Totals } from "./events.ts";
import type { Ledger } from "./ledger.ts";
import type { Report } from "./report.ts";

export interface Limits {
  maxContexts?: number;
  maxCost?: number;
  maxRetries: number;
}

/** What the tasks of one `run` command share. */
export interface Run {
  system: System;
  /** The worktree. */
  project: string;
  claudeArgs: string[];
  limits: Limits;
  check: Check | undefined;
  ledger: Ledger;
  totals: Totals;
  report: Report;
  signal: AbortSignal;
  emit(event: RunEvent): void;
}

/** What was given on the command line, or one item of a queue. */
export interface Task {
  /** Its name in the ledger. */
  key: string;
  text: string;
  queue?: {
    path: string;
    line: number;
    /** The queue's text outside its items. */
    instructions: string;
  };
}

/** One Claude Code session of a task. */
export interface TaskContext {
  /** Counted from 1, across runs. */
  number: number;
  session: string;
  previousSession: string | undefined;
  firstSession: string;
  /** In US dollars, so far. */
  cost: number;
  lastCostReport?: CostReport;
}

export function costLimitReached({ limits, totals }: Run): Ending | undefined {
  return totals.cost >= (limits.maxCost ?? Infinity) ? costLimitEnding(limits) : undefined;
}

export function costLimitEnding({ maxCost }: Limits): Ending {
  return { outcome: "maxCost", reason: `It reached --max-cost ${maxCost}.` };
}

/** Why no further context may start, if none may. */
export function limitReached(run: Run): Ending | undefined {
  const { maxContexts = Infinity } = run.limits;
  const reason = `It reached --max-contexts ${maxContexts}.`;
  return (
    costLimitReached(run) ??
    (run.totals.contexts >= maxContexts ? { outcome: "maxContexts", reason } : undefined)
  );
}

/** An interrupted run is aborted with the signal's name. Any other error is a failure. */
export function endingOf(error: Error, { aborted, reason }: AbortSignal): Ending {
  if (aborted && typeof reason === "string") return { outcome: "interrupted", reason };
  return { outcome: "failed", reason: (aborted ? reason : error).message };
}
