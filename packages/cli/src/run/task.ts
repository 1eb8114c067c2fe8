import { resolve } from "node:path";
import { watchChangedFiles } from "./changed-files.ts";
import { runContext } from "./context.ts";
import type { Ending, GitResult } from "./events.ts";
import { bestHost } from "./hosts.ts";
import { hashOf } from "./ledger.ts";
import { type Progress, startProgress } from "./progress.ts";
import {
  answerPrompt,
  failedBeforeNote,
  failedCheckNote,
  nextContextPrompt,
  taskPrompt,
  unansweredNote,
} from "./prompts.ts";
import type { TaskContext } from "./run.ts";
import { addCost, endingOf, limitReached, type Run, type Task } from "./run.ts";
import {
  blockingQuestionOf,
  dropEmptyContexts,
  recordAnswer,
  recordEnding,
  recordTask,
} from "./session-record.ts";
import { reportOnTask } from "./task-report.ts";
import { checkBeforeTask } from "./verify.ts";

const PLUGIN_DIR = resolve(import.meta.dirname, "..");

/** Carries one task through fresh contexts, from wherever an earlier run left it, and adds it to the report. */
export async function runTask(run: Run, task: Task): Promise<Ending> {
  const { ledger } = run;
  const entry = ledger.entries.get(task.key) ?? { contexts: [] };
  ledger.entries.set(task.key, entry);
  await dropEmptyContexts(entry);
  const progress = startProgress(run, task, entry);
  const mask = async (text: string | null) => text && (await progress.mask(text));
  const about = { task: (await mask(task.text)) ?? "", line: task.queue?.line ?? null };
  run.emit({ type: "task", ...about, resumed: entry.contexts.length > 0 });

  const changedFiles = await watchChangedFiles(run.project);
  const worked = await work(run, progress).catch((error) => endingOf(error, run.signal));
  const [changed, message] = [await changedFiles(), await mask(progress.lastMessage)];
  const { outcome, reason, ...git } = await settle(run, progress, worked, message).catch((error) =>
    endingOf(error, run.signal),
  );
  const ending = { outcome, reason: await mask(reason) };

  const last = progress.contexts.at(-1)?.session.id;
  if (last) await recordEnding(run, last, ending);
  run.report.add(await reportOnTask(run, progress, { ...ending, ...git, message, changed }));
  run.emit({ type: "taskEnd", ...about, ...ending, message });
  return ending;
}

async function work(run: Run, progress: Progress): Promise<Ending> {
  const { task, entry } = progress;
  await run.commits?.begin(entry, task.title);
  await checkBeforeTask(run, progress);
  const restored = await run.commits?.restore(entry);
  if (typeof restored === "object") return restored;
  if (restored) run.checkStillPasses = false;
  progress.startedAt = Date.now();
  const notes = [
    restored,
    run.check && progress.failedBefore && failedBeforeNote(run.check, progress.failedBefore),
  ];

  for (let isFirst = true; ; isFirst = false) {
    run.signal.throwIfAborted();
    const limit = limitReached(run);
    if (limit) return limit;

    const told = isFirst ? notes.filter((note) => note !== undefined) : [];
    const context = await openContext(run, progress, told);
    const prompt = await openingPrompt(run, progress, told);
    const changedFiles = await watchChangedFiles(run.project);
    const ending = await runContext(run, progress, context, prompt).finally(async () => {
      context.changedFiles = await changedFiles();
    });
    if (ending) return ending;
    await dropEmptyContexts(entry);
  }
}

/** Puts the queue file and git in order once the agent has stopped. */
async function settle(
  run: Run,
  { task, entry, calls }: Progress,
  ending: Ending,
  message: string | null,
): Promise<Ending & Partial<GitResult>> {
  await run.commits?.noteEnd(entry, message);
  entry.done = ending.outcome === "done" || undefined;
  if (run.checkStillPasses) entry.passedBefore = undefined;
  run.ledger.save();
  await task.queue?.review(calls);
  const setTick = (done: boolean) => task.queue?.setTick(done);
  if (!run.commits) {
    // The agent may have ticked its own item, but a tick must mean that the work was checked.
    setTick(!!entry.done);
    return ending;
  }
  const { refusal, ...git } = await run.commits.finish(entry, setTick);
  if (git.branch) run.checkStillPasses = false;
  return { ...(refusal ? { outcome: "blocked", reason: refusal } : ending), ...git };
}

async function openContext(run: Run, progress: Progress, notes: string[]): Promise<TaskContext> {
  const { task, entry } = progress;
  const host = bestHost(run.hosts);
  const previous = progress.contexts.at(-1);
  if (previous?.metUsageLimit) run.emit({ type: "fallback", from: previous.host.name, to: host.name });
  const context: TaskContext = {
    number: entry.contexts.length + 1,
    host,
    session: host.newSession(host.args, PLUGIN_DIR),
    previousSession: entry.contexts.at(-1)?.session,
    note: await progress.mask(notes.join("\n\n")),
    cost: host.reportsCost ? 0 : null,
    changedFiles: [],
    async onStarted(session) {
      if (progress.contexts.includes(context)) return;
      progress.contexts.push(context);
      entry.contexts.push({ session, task: hashOf(taskPrompt(task)) });
      run.ledger.save();
      run.totals.contexts++;
      run.totals.cost = addCost(run.totals.cost, context.cost);
      run.emit({ type: "context", context: context.number, session, host: host.name });
      await recordTask(run, task, context);
    },
  };
  return context;
}

/** The task goes out as the user wrote it only in a prompt of their own. Whatever is ours is masked. */
async function openingPrompt(run: Run, progress: Progress, notes: string[]): Promise<string> {
  const { task, entry, checks, failedBefore } = progress;
  const [text, previous] = [taskPrompt(task), entry.contexts.at(-1)];
  if (!previous) return text;
  const question = await blockingQuestionOf(run, previous.session);
  if (previous.task !== hashOf(text)) {
    // An item that was edited since is sent again, and joins the record as the user's latest prompt.
    // So is an answer with a secret in it, which may be just what the agent asked for.
    if (!question || (await progress.mask(text)) !== text) return text;
    await recordAnswer(previous.session, text);
    return progress.mask(answerPrompt(question, text, notes));
  }

  const lastCheck = checks.at(-1);
  const prompt = nextContextPrompt(text, [
    ...(question ? [unansweredNote(question)] : []),
    ...notes,
    ...(run.check && lastCheck ? [failedCheckNote(run.check, lastCheck, !!failedBefore)] : []),
  ]);
  return progress.mask(prompt);
}
