import * as z from "zod/mini";

const OUTCOMES = [
  "done",
  "blocked",
  "failed",
  "noProgress",
  "maxContexts",
  "maxCost",
  "interrupted",
] as const;

export type TaskOutcome = (typeof OUTCOMES)[number];

/** What `run` stores on each session that it starts. A task has one session for each of its contexts. */
export interface RunTask {
  /** The id of the task's first session. All of its sessions share it, also across runs. */
  id: string;
  /** The task's first line, with secrets masked. */
  title: string;
  /** The checklist file that the task is an item of. */
  queue?: string;
  /** Which of the task's contexts this session is, from 1. */
  context: number;
  /** The `run` process. It is still at work while it waits or runs a check, when no host is running. */
  runner: { pid: number; processStart?: string };
  /** This session's own cost in US dollars, as of its last finished turn. */
  cost?: number;
  /** Set on the session in which a run left the task. The one with the highest `context` is current. */
  ending?: {
    outcome: TaskOutcome;
    /** A blocked task's question, or why it stopped. */
    reason: string | null;
    at: number;
  };
}

export function runTaskSchema(): z.ZodMiniType<RunTask> {
  return z.object({
    id: z.string(),
    title: z.string(),
    queue: z.optional(z.string()),
    context: z.number(),
    runner: z.object({ pid: z.number(), processStart: z.optional(z.string()) }),
    cost: z.optional(z.number()),
    ending: z.optional(
      z.object({ outcome: z.enum(OUTCOMES), reason: z.nullable(z.string()), at: z.number() }),
    ),
  });
}
