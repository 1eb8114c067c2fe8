import { digestOf } from "@context-guardian/core/internal";
import * as z from "zod/mini";
import type { System } from "../runtime/system.ts";
import { statePath } from "./folder.ts";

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

export function runTaskSchema() {
  const [number, string] = [z.number(), z.string()];
  return z.object({
    /** The id of the task's first session. All of its sessions share it, also across runs. */
    id: string,
    /** The task's first line, with secrets masked. */
    title: string,
    /** The checklist file that the task is an item of. */
    queue: z.optional(string),
    /** Which of the task's contexts this session is, from 1. */
    context: number,
    /** The `run` process. It is still at work while it waits or runs a check, when no host is running. */
    runner: z.object({ pid: number, processStart: z.optional(string) }),
    /** This session's own cost in US dollars, as of its last finished turn. */
    cost: z.optional(number),
    /** Set on the session in which a run left the task. `reason` is a blocked task's question, or why it stopped. */
    ending: z.optional(z.object({ outcome: z.enum(OUTCOMES), reason: z.nullable(string), at: number })),
  });
}

/** What `run` stores on each session that it starts. A task has one session for each of its contexts. */
export type RunTask = z.infer<ReturnType<typeof runTaskSchema>>;

/** The name for a session that `run` is about to start, on a host that chooses the id itself. */
export function newRunAlias(host: string): string {
  return `${host}:${crypto.randomUUID()}`;
}

/** Gives the alias to the first new session that asks. Any that the agent starts inherit the variable too. */
export async function claimRunAlias(system: System, host: string): Promise<string | undefined> {
  const alias = system.env.CONTEXT_GUARDIAN_RUN;
  if (!alias?.startsWith(`${host}:`)) return undefined;
  return (await system.create(statePath(system, "claims", `run-${digestOf(alias)}`), "")) ? alias : undefined;
}
