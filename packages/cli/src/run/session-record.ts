// What `run` reads from the sessions that it starts, and what it stores on them for `sessions` and `resume`.
import { oneLine } from "@context-guardian/core/internal";
import {
  type AgentContext,
  addToJournal,
  HOSTS,
  loadSessionContext,
  maskSecrets,
  nodeSystem,
  type RunTask,
  readSession,
  updateSession,
} from "@context-guardian/hooks/internal";
import type { Ending } from "./events.ts";
import { hashOf } from "./ledger.ts";
import type { Run, Task, TaskContext } from "./run.ts";

/** A session as its own hooks see it. Undefined until one of them has run. */
export async function openRunSession(id: string): Promise<AgentContext | undefined> {
  const system = nodeSystem({ ...process.env, CONTEXT_GUARDIAN_RUN: id });
  const session = await readSession(system, id);
  return session && loadSessionContext(system, HOSTS, session);
}

export async function titleOf({ text }: Task): Promise<string> {
  return oneLine(await maskSecrets(text.split("\n", 1)[0] ?? ""));
}

/** Stores which task a session belongs to, and its cost so far. */
export async function recordTask(run: Run, task: Task, context: TaskContext): Promise<void> {
  const session = await readSession(run.system, context.session);
  if (!session) return;
  const record: RunTask = {
    id: context.firstSession,
    title: await titleOf(task),
    queue: task.queue?.path,
    context: context.number,
    runner: { pid: process.pid, processStart: run.system.processes?.startOf(process.pid) },
    cost: context.cost || undefined,
  };
  await updateSession(run.system, session, { run: record });
}

export async function recordEnding({ system }: Run, id: string, { outcome, reason }: Ending): Promise<void> {
  const session = await readSession(system, id);
  if (session?.run)
    await updateSession(system, session, {
      run: { ...session.run, ending: { outcome, reason, at: Date.now() } },
    });
}

/** The question or reason with which a session ended as blocked, if it did. */
export async function blockingQuestionOf({ system }: Run, id: string): Promise<string | undefined> {
  const ending = (await readSession(system, id))?.run?.ending;
  return (ending?.outcome === "blocked" && ending.reason) || undefined;
}

/**
 * Adds the user's answer to a blocked session's journal, so that every later record has it. The prompt that
 * delivers it is ours, and so is not recorded.
 */
export async function recordAnswer(id: string, text: string): Promise<void> {
  const agent = await openRunSession(id);
  if (agent)
    await addToJournal(agent, { type: "prompt", id: `answer ${id} ${hashOf(text)}`, at: Date.now(), text });
}
