import type { CheckResult } from "./check.ts";
import type { Task } from "./run.ts";
import { ToolCalls } from "./tool-calls.ts";

/** What has happened to a task in this run, across its contexts. */
export interface Progress {
  task: Task;
  startedAt: number;
  calls: ToolCalls;
  lastMessage: string | null;
  /** Each run of the check, in order. */
  checks: CheckResult[];
}

export function startProgress(task: Task): Progress {
  return { task, startedAt: Date.now(), calls: new ToolCalls(), lastMessage: null, checks: [] };
}
