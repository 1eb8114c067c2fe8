import { randomUUID } from "node:crypto";
import { hasWorked } from "@context-guardian/core/internal";
import { maskSecrets, updateJournal } from "@context-guardian/hooks/internal";
import { watchChangedFiles } from "./changed-files.ts";
import { runContext } from "./context.ts";
import { roundCost } from "./cost.ts";
import type { Ending } from "./events.ts";
import { hashOf, type LedgerEntry } from "./ledger.ts";
import { type Progress, startProgress } from "./progress.ts";
import { answerPrompt, failedCheckNote, nextContextPrompt, taskPrompt, unansweredNote } from "./prompts.ts";
import { endingOf, limitReached, type Run, type Task } from "./run.ts";
import { blockingQuestionOf, openRunSession, recordAnswer, recordEnding } from "./session-record.ts";
import { reportOnTask } from "./task-report.ts";

export interface TaskResult {
  ending: Ending;
  /** What the agent's own file tools wrote, as opposed to all that changed meanwhile. */
  editedFiles: ReadonlySet<string>;
}

/** Carries one task through fresh contexts, from wherever an earlier run left it, and adds it to the report. */
export async function runTask(run: Run, task: Task): Promise<TaskResult> {
  const { ledger, totals } = run;
  const entry = ledger.entries.get(task.key) ?? { contexts: [] };
  ledger.entries.set(task.key, entry);
  await dropEmptyContexts(entry);
  const about = { task: task.text, line: task.queue?.line ?? null };
  run.emit({ type: "task", ...about, resumed: entry.contexts.length > 0 });

  const [progress, costBefore, contextsBefore] = [startProgress(task), totals.cost, entry.contexts.length];
  const changedFiles = await watchChangedFiles(run.project);
  const { outcome, reason } = await runContexts(run, entry, progress).catch((error) =>
    endingOf(error, run.signal),
  );
  const ending = { outcome, reason: reason && (await maskSecrets(reason)) };
  if (outcome === "done") {
    entry.done = true;
    ledger.save();
  }

  const sessions = entry.contexts.slice(contextsBefore).map(({ session }) => session);
  const last = sessions.at(-1);
  if (last) await recordEnding(run, last, ending);
  const cost = roundCost(totals.cost - costBefore);
  run.report.add(
    await reportOnTask(run, progress, { ...ending, sessions, cost, changed: await changedFiles() }),
  );
  run.emit({ type: "taskEnd", ...about, ...ending, message: progress.lastMessage });
  return { ending, editedFiles: progress.calls.editedFiles };
}

async function runContexts(run: Run, { contexts }: LedgerEntry, progress: Progress): Promise<Ending> {
  for (;;) {
    run.signal.throwIfAborted();
    const limit = limitReached(run);
    if (limit) return limit;

    const [previous, session] = [contexts.at(-1), randomUUID()];
    const prompt = await openingPrompt(run, progress, previous);
    const number = contexts.push({ session, task: hashOf(taskPrompt(progress.task)) });
    run.ledger.save();
    run.totals.contexts++;
    run.emit({ type: "context", context: number, session });
    const firstSession = contexts[0]?.session ?? session;
    const context = { number, session, previousSession: previous?.session, firstSession, cost: 0 };
    const ending = await runContext(run, progress, context, prompt);
    if (ending) return ending;
  }
}

async function openingPrompt(
  run: Run,
  { task, checks }: Progress,
  previous: LedgerEntry["contexts"][number] | undefined,
): Promise<string> {
  const text = taskPrompt(task);
  if (!previous) return text;
  const question = await blockingQuestionOf(run, previous.session);
  if (previous.task !== hashOf(text)) {
    // An item that was edited since is sent again, and joins the record as the user's latest prompt.
    if (!question) return text;
    await recordAnswer(previous.session, text);
    return answerPrompt(question, text);
  }

  const lastCheck = checks.at(-1);
  return nextContextPrompt(text, [
    ...(question ? [unansweredNote(question)] : []),
    ...(run.check && lastCheck ? [failedCheckNote(run.check, lastCheck)] : []),
  ]);
}

/** A context that was killed before it had its prompt or its record holds nothing to go on from. */
async function dropEmptyContexts({ contexts }: LedgerEntry): Promise<void> {
  for (let last = contexts.at(-1); last; last = contexts.at(-1)) {
    const agent = await openRunSession(last.session);
    const checkpoint = agent && (await updateJournal(agent));
    if (checkpoint?.task || checkpoint?.lasting.continues.length || (agent && hasWorked(agent.snapshot)))
      return;
    contexts.pop();
  }
}
