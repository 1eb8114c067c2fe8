import { oneLine } from "@context-guardian/core/internal";
import type { HeadlessSession, System } from "@context-guardian/hooks/internal";
import type { Check } from "./check.ts";
import type { Commits } from "./commits/commits.ts";
import type { Ending, RunEvent, Totals } from "./events.ts";
import type { RunHost, RunHosts } from "./hosts.ts";
import type { Ledger } from "./ledger.ts";
import type { MaskText } from "./mask.ts";
import type { Report } from "./report.ts";
import type { ToolCalls } from "./tool-calls.ts";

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
  hosts: RunHosts;
  limits: Limits;
  check: Check | undefined;
  /** Whether the check has passed since any agent last called a tool. */
  checkStillPasses: boolean;
  /** The task that the check was given when it last passed. */
  checkPassedFor?: string;
  /** Only under --commit. */
  commits: Commits | undefined;
  ledger: Ledger;
  totals: Totals;
  report: Report;
  mask: MaskText;
  signal: AbortSignal;
  emit(event: RunEvent): void;
}

/** What was given on the command line, or one item of a queue. */
export interface Task {
  /** Its name in the ledger. */
  key: string;
  text: string;
  /** Its first line, masked. */
  title: string;
  queue?: {
    path: string;
    line: number;
    /** The queue's text outside its items. */
    instructions: string;
    /** Looks at what happened to the file while the agent worked. */
    review(calls: ToolCalls): Promise<void>;
    setTick(done: boolean): void;
  };
}

/** One session of a task. */
export interface TaskContext {
  /** Counted from 1, across runs. */
  number: number;
  host: RunHost;
  session: HeadlessSession;
  previousSession: string | undefined;
  /** What the hooks tell the agent beside a first prompt, which holds only the user's words. */
  note: string | undefined;
  /** In US dollars, so far. Null if the host reports none. */
  cost: number | null;
  changedFiles: string[];
  /** It was left for another host. */
  metUsageLimit?: boolean;
  onStarted(session: string): Promise<void>;
}

/** A task's first line, masked. */
export async function titleOf({ mask }: Run, text: string): Promise<string> {
  return oneLine((await mask(text)).split("\n", 1)[0] ?? "", 1000);
}

/** Null is a cost that the host does not report. The noise that adding leaves in the last digits is dropped. */
export function addCost(sum: number | null, cost: number | null): number | null {
  return cost === null ? sum : Math.round(((sum ?? 0) + cost) * 1e6) / 1e6;
}

export function costLimitReached({ limits, totals }: Run): Ending | undefined {
  return (totals.cost ?? 0) >= (limits.maxCost ?? Infinity) ? costLimitEnding(limits) : undefined;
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
