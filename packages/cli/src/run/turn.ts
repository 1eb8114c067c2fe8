import { costOfTurn, roundCost } from "./cost.ts";
import { runHost } from "./host-process.ts";
import type { Progress } from "./progress.ts";
import type { Run, TaskContext } from "./run.ts";
import { openRunSession, recordTask } from "./session-record.ts";
import type { Result } from "./stream.ts";

export interface Turn {
  result: Result;
  /** Whether the model answered at all. */
  responded: boolean;
  /** When a subscription's usage limit ends, if it was reached. */
  limitedUntil?: number;
}

/** Runs one process of the host: a context's first turn, or a later one in the same session. */
export async function runTurn(
  run: Run,
  progress: Progress,
  context: TaskContext,
  { prompt, isFirst }: { prompt: string; isFirst: boolean },
): Promise<Turn> {
  const { limits, totals, signal } = run;
  const { session, previousSession } = context;
  const budget = limits.maxCost ? ["--max-budget-usd", String(limits.maxCost - totals.cost)] : [];
  const args = [isFirst ? "--session-id" : "--resume", session, ...budget, ...run.claudeArgs];
  const env = { ...process.env, CONTEXT_GUARDIAN_RUN: session, CONTEXT_GUARDIAN_CONTINUES: previousSession };

  const turn: Partial<Turn> = {};
  let percent: number | null = null;
  const exitMessage = await runHost({ args, env, prompt, signal }, async (message) => {
    progress.calls.add(message);
    if (message.type === "limited") turn.limitedUntil = message.until;
    if (message.type === "result") {
      turn.result = message.result;
      const added = costOfTurn(message.result, context.lastCostReport);
      context.lastCostReport = message.result;
      context.cost = roundCost(context.cost + added);
      totals.cost = roundCost(totals.cost + added);
    }
    if (message.type === "started" || message.type === "result")
      await recordTask(run, progress.task, context);
    if (message.type !== "response") return;

    const { text, calls, used, subagent } = message;
    turn.responded = true;
    if (text.trim() && !subagent) progress.lastMessage = text;
    if (calls.length && !subagent) percent = await percentOfLimit(session, used);
    for (const { tool } of calls)
      run.emit({ type: "step", context: context.number, percent, tool, subagent, cost: totals.cost });
  });
  // A turn that was finished counts, even if the interruption came while the host was closing.
  if (!turn.result || turn.result.failure) signal.throwIfAborted();
  if (!turn.result) throw new Error(exitMessage);
  if (!turn.result.failure && turn.result.text) progress.lastMessage = turn.result.text;
  return { responded: false, ...turn, result: turn.result };
}

async function percentOfLimit(session: string, used: number): Promise<number | null> {
  const agent = used ? await openRunSession(session) : undefined;
  if (!agent) return null;
  const { limit } = await agent.host.measure(agent);
  return Math.min(100, Math.floor((100 * used) / limit.tokens));
}
