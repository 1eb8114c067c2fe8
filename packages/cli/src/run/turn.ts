import { type HostMessage, newRunAlias, type TurnResult } from "@context-guardian/hooks/internal";
import { runHost } from "./host-process.ts";
import type { Progress } from "./progress.ts";
import type { TaskContext } from "./run.ts";
import { addCost, type Run } from "./run.ts";
import { hasHandedOff, percentOfLimit, recordTask, transcriptOf } from "./session-record.ts";
import { type Status, TurnStatus } from "./status.ts";

export interface Turn {
  result: TurnResult;
  status: Status | undefined;
}

type Of<Type> = Extract<HostMessage, { type: Type }>;

/** Runs one process of the host: a context's first turn, or a later one in the same session. */
export async function runTurn(
  run: Run,
  progress: Progress,
  context: TaskContext,
  prompt: string,
): Promise<Turn> {
  const { limits, totals } = run;
  const { host, session } = context;
  const args = session.args(limits.maxCost && limits.maxCost - (totals.cost ?? 0));
  const env = {
    ...process.env,
    CONTEXT_GUARDIAN_RUN: session.id ?? newRunAlias(host.name),
    CONTEXT_GUARDIAN_CONTINUES: context.previousSession,
    CONTEXT_GUARDIAN_RUN_NOTE: context.note,
  };
  const status = new TurnStatus();
  const stop = new AbortController();
  const signal = AbortSignal.any([run.signal, stop.signal]);
  let result: TurnResult | undefined;
  let percent: number | null = null;
  let hasResponded = false;

  async function onResponse(response: Of<"response">): Promise<void> {
    const { text, calls, used, subagent } = response;
    // Not every host has run a hook, and so stored its session, by the time that it says it has started.
    if (!hasResponded) await recordTask(run, progress.task, context);
    [hasResponded, progress.retries] = [true, 0];
    if (calls.length) run.checkStillPasses = false;
    if (!subagent) {
      status.add(response);
      if (text.trim()) progress.lastMessage = status.current?.message ?? text;
      if (calls.length) percent = await percentOfLimit(context, used);
    }
    for (const { tool } of calls)
      run.emit({ type: "step", context: context.number, percent, tool, subagent, cost: totals.cost });
  }

  async function onResult({ cost, failure, background }: TurnResult): Promise<void> {
    for (const total of [context, totals]) total.cost = addCost(total.cost, host.reportsCost ? cost : null);
    await recordTask(run, progress.task, context);
    if (!background.length) return;
    // An agent that has none of these is waiting for its background work, as the host does.
    const stopped =
      !!(failure || status.current) ||
      (background.every(({ isCommand }) => isCommand) && (await hasHandedOff(context)));
    const tasks = await Promise.all(background.map(({ description }) => progress.mask(description)));
    run.emit({ type: "background", context: context.number, tasks, stopped });
    if (stopped) stop.abort();
  }

  const exitMessage = await runHost(host, { args, env, prompt, signal }, async (row) => {
    // The rows are read even after we have stopped the host, since they say that its background work has ended.
    for (const message of session.read(row).filter(() => !stop.signal.aborted)) {
      progress.calls.add(message);
      if (message.type === "started") await context.onStarted(message.session);
      if (message.type === "response") await onResponse(message);
      if (message.type === "toolResults") await run.commits?.notePosition(progress.entry);
      if (message.type === "result") {
        result = message.result;
        await onResult(result);
      }
    }
  });
  // A turn that was finished counts, even if the interruption came while the host was closing.
  if (!result || result.failure) run.signal.throwIfAborted();
  if (!result) throw new Error(exitMessage);
  if (session.deniedCalls) progress.calls.deny(session.deniedCalls(await transcriptOf(run, context)));
  // A slash command may answer without the model.
  if (!hasResponded && !result.failure && result.text) progress.lastMessage = result.text;
  return { result, status: result.failure ? undefined : status.current };
}
