import type { CheckResult } from "./check.ts";
import type { LedgerEntry } from "./ledger.ts";
import type { MaskText } from "./mask.ts";
import type { Run, Task, TaskContext } from "./run.ts";
import { maskForTask } from "./session-record.ts";
import { ToolCalls } from "./tool-calls.ts";

/** What has happened to a task in this run, across its contexts. */
export interface Progress {
  task: Task;
  entry: LedgerEntry;
  /** When the agent could first change a file. */
  startedAt: number;
  /** Those that a host has started. */
  contexts: TaskContext[];
  calls: ToolCalls;
  /** The agent's last message, or the one with its status if it said more after that. */
  lastMessage: string | null;
  /** The check's run before any work, if it failed. */
  failedBefore?: CheckResult;
  /** Each run of the check after the agent said done, in order. */
  checks: CheckResult[];
  /** How many times in a row the API has been waited for. */
  retries: number;
  /** For whatever is printed, stored or sent as ours about this task. */
  mask: MaskText;
}

export function startProgress(run: Run, task: Task, entry: LedgerEntry): Progress {
  const calls = new ToolCalls();
  return {
    task,
    entry,
    startedAt: Date.now(),
    contexts: [],
    calls,
    lastMessage: null,
    checks: [],
    retries: 0,
    mask: (text) => maskForTask(run, entry, text),
  };
}
