import {
  type AgentContext,
  HOSTS,
  loadSessionContext,
  nodeSystem,
  sessionFile,
} from "@context-guardian/hooks/internal";
import type { RunEvent, Totals } from "./events.ts";
import { runHost } from "./host-process.ts";
import type { Result } from "./stream.ts";

/** What the contexts of one run share. */
export interface Run {
  claudeArgs: string[];
  limits: { maxContexts?: number; maxCost?: number; maxRetries: number };
  totals: Totals;
  signal: AbortSignal;
  emit(event: RunEvent): void;
}

export interface Context {
  number: number;
  session: string;
  previous: string | undefined;
  prompt: string;
}

export interface Turn {
  result: Result;
  /** Whether the model answered at all. */
  responded: boolean;
  /** When a subscription's usage limit ends, if it was reached. */
  limitedUntil?: number;
}

/** A session as its own hooks see it. Undefined until one of them has run. */
export async function sessionOfRun(id: string): Promise<AgentContext | undefined> {
  const system = nodeSystem({ ...process.env, CONTEXT_GUARDIAN_RUN: id });
  const session = await sessionFile(system, id).read();
  return session && loadSessionContext(system, HOSTS, session);
}

/**
 * One process of the host: a context's first turn, or a later one in the same session.
 * @param costBefore What the run had cost when the context began.
 */
export async function runTurn(
  run: Run,
  { number, session, previous }: Context,
  prompt: string,
  isFirst: boolean,
  costBefore: number,
): Promise<Turn> {
  const { limits, totals, signal } = run;
  const budget = limits.maxCost ? ["--max-budget-usd", String(limits.maxCost - totals.cost)] : [];
  const args = [isFirst ? "--session-id" : "--resume", session, ...budget, ...run.claudeArgs];
  const env = { ...process.env, CONTEXT_GUARDIAN_RUN: session, CONTEXT_GUARDIAN_CONTINUES: previous };

  const turn: Partial<Turn> = {};
  let percent: number | null = null;
  const silence = await runHost({ args, env, prompt, signal }, async (message) => {
    if (message.type === "limited") turn.limitedUntil = message.until;
    if (message.type === "result") {
      turn.result = message.result;
      totals.cost = Math.max(totals.cost, Math.round((costBefore + message.result.cost) * 1e6) / 1e6);
    }
    if (message.type !== "response") return;
    const { tools, used, subagent } = message;
    turn.responded = true;
    if (tools.length && !subagent) percent = await fillAt(session, used);
    for (const tool of tools)
      run.emit({ type: "step", context: number, percent, tool, subagent, cost: totals.cost });
  });
  // A turn that was finished counts, even if the interruption came while the host was closing.
  if (!turn.result || turn.result.failure) signal.throwIfAborted();
  if (!turn.result) throw new Error(silence);
  return { responded: false, ...turn, result: turn.result };
}

async function fillAt(session: string, used: number): Promise<number | null> {
  const guarded = used ? await sessionOfRun(session) : undefined;
  if (!guarded) return null;
  const { limit } = await guarded.host.measure(guarded);
  return Math.min(100, Math.floor((100 * used) / limit.tokens));
}
