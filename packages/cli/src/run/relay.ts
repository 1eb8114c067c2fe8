import { randomUUID } from "node:crypto";
import { continuationPrompt, fenced, resumedBy } from "@context-guardian/core/internal";
import { takeCheckpoint } from "@context-guardian/hooks/internal";
import { type Closing, isSpent, runContext, spent } from "./context.ts";
import type { Ending } from "./events.ts";
import { type Entry, hashOf, type Ledger } from "./ledger.ts";
import { type Run, sessionOfRun } from "./turn.ts";

export interface Task {
  key: string;
  text: string;
  /** Where it stands in a queue. */
  line: number | null;
}

/** A record that is restored may shorten a first prompt longer than this. */
const SAFE_LENGTH = 2000;

/** Carries one task through fresh contexts, from wherever an earlier run left it. */
export async function relay(run: Run, ledger: Ledger, task: Task): Promise<Ending> {
  const entry = ledger.entries.get(task.key) ?? { contexts: [] };
  ledger.entries.set(task.key, entry);
  await dropFalseStarts(entry);
  const about = { task: task.text, line: task.line };
  run.emit({ type: "task", ...about, resumed: entry.contexts.length > 0 });

  const { message = null, ...ending } = await carry(run, ledger, entry, task.text).catch(
    (error): Closing => endingOf(error, run.signal),
  );
  if (ending.outcome === "done") {
    entry.done = true;
    ledger.save();
  }
  run.emit({ type: "taskEnd", ...about, ...ending, message });
  return ending;
}

/** A signal's name is the reason of an interruption; any other reason is a failure. */
export function endingOf(error: Error, { aborted, reason }: AbortSignal): Ending {
  if (aborted && typeof reason === "string") return { outcome: "interrupted", reason };
  return { outcome: "failed", reason: (aborted ? reason : error).message };
}

/** Why no further context may start, if none may. */
export function limitReached(run: Run): Ending | undefined {
  const { maxContexts = Infinity } = run.limits;
  if (isSpent(run)) return spent(run);
  if (run.totals.contexts < maxContexts) return undefined;
  return { outcome: "maxContexts", reason: `It reached --max-contexts ${maxContexts}.` };
}

async function carry(run: Run, ledger: Ledger, { contexts }: Entry, text: string): Promise<Closing> {
  const task = hashOf(text);
  for (;;) {
    run.signal.throwIfAborted();
    const limit = limitReached(run);
    if (limit) return limit;

    const [previous, session] = [contexts.at(-1), randomUUID()];
    const number = contexts.push({ session, task });
    ledger.save();
    run.totals.contexts++;
    run.emit({ type: "context", context: number, session });
    // An item that was reworded since is said again, and joins the record as the user's latest prompt.
    const prompt = previous?.task === task ? continuationOf(text) : text;
    const closing = await runContext(run, { number, session, previous: previous?.session, prompt });
    if (closing) return closing;
  }
}

function continuationOf(task: string): string {
  if (task.length <= SAFE_LENGTH || resumedBy(task)) return continuationPrompt();
  return continuationPrompt(`The task as it was first given, in full:\n${fenced(task)}`);
}

/** A context that was killed before it had its prompt or its record holds nothing to go on from. */
async function dropFalseStarts({ contexts }: Entry): Promise<void> {
  for (let last = contexts.at(-1); last; last = contexts.at(-1)) {
    const guarded = await sessionOfRun(last.session);
    const checkpoint = guarded && (await takeCheckpoint(guarded));
    if (checkpoint?.prompts.length || checkpoint?.continues.length || guarded?.snapshot.memory.worked) return;
    contexts.pop();
  }
}
