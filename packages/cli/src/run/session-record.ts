// What `run` reads from the sessions that it starts, and what it stores on them for `sessions` and `resume`.
import { awaitsRotation, type Consequences, hasWorked, oneLine } from "@context-guardian/core/internal";
import {
  type AgentContext,
  addToJournal,
  checkForNewHandoff,
  HOSTS,
  loadSessionContext,
  maskInTask,
  nodeSystem,
  type RunTask,
  readSession,
  sendEvent,
  updateJournal,
  updateSession,
} from "@context-guardian/hooks/internal";
import type { Ending } from "./events.ts";
import { hashOf, type LedgerEntry } from "./ledger.ts";
import type { Run, Task, TaskContext } from "./run.ts";

/** A session as its own hooks see it. Undefined until one of them has run. */
async function openRunSession(id: string | undefined): Promise<AgentContext | undefined> {
  if (!id) return undefined;
  const system = nodeSystem({ ...process.env, CONTEXT_GUARDIAN_RUN: id });
  const session = await readSession(system, id);
  return session && loadSessionContext(system, HOSTS, session);
}

/** Masks a text as the run does, and as the task's journal would, which knows the secrets that the agent has met. */
export async function maskForTask(run: Run, { contexts }: LedgerEntry, text: string): Promise<string> {
  const masked = await run.mask(text);
  const agent = masked ? await openRunSession(contexts.at(-1)?.session) : undefined;
  return agent ? maskInTask(agent, masked) : masked;
}

export async function transcriptOf({ system }: Run, { session: { id } }: TaskContext): Promise<string> {
  return (id && (await readSession(system, id))?.transcript) || "";
}

/** @param used The tokens in use, if the host's output has them. */
export async function percentOfLimit(
  { session }: TaskContext,
  used: number | undefined,
): Promise<number | null> {
  const agent = await openRunSession(session.id);
  const measured = await agent?.host.measure(agent);
  const tokens = used ?? measured?.reading.used;
  return measured && tokens ? Math.min(100, Math.floor((100 * tokens) / measured.limit.tokens)) : null;
}

/** Whether the agent has been asked to end its turn for a fresh context. */
export async function hasHandedOff({ session }: TaskContext): Promise<boolean> {
  const agent = await openRunSession(session.id);
  return !!agent && awaitsRotation(agent.snapshot);
}

/** Asks the machine what follows a turn that ended with no status. */
export async function decideRotation(
  { host, session }: TaskContext,
  isFull: boolean,
): Promise<Consequences["leaves"]> {
  const agent = await openRunSession(session.id);
  if (!agent) throw new Error(`${host.title} did not run the plugin's hooks. ${host.hooksHint}`);
  await checkForNewHandoff(agent);
  return (await sendEvent(agent, { type: "turnEnded", unattended: true, full: isFull })).leaves;
}

/**
 * A context that was cut off before it had its prompt or its record holds nothing to go on from. The last one
 * that does is brought up to date, since the hooks of another host cannot read its transcript.
 */
export async function dropEmptyContexts({ contexts }: LedgerEntry): Promise<void> {
  for (let last = contexts.at(-1); last; last = contexts.at(-1)) {
    const agent = await openRunSession(last.session);
    const head = agent && (await updateJournal(agent));
    if (head?.task || head?.lasting.continues.length || (agent && hasWorked(agent.snapshot))) return;
    contexts.pop();
  }
}

/** Stores which task a session belongs to, and its cost so far. */
export async function recordTask(run: Run, task: Task, context: TaskContext): Promise<void> {
  const session = context.session.id && (await readSession(run.system, context.session.id));
  if (!session) return;
  const record: RunTask = {
    id: run.ledger.entries.get(task.key)?.contexts[0]?.session ?? session.id,
    title: oneLine(task.title),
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
