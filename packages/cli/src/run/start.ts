import { oneLine, type Policy } from "@context-guardian/core/internal";
import { findProject, loadPolicy, nodeSystem, type System } from "@context-guardian/hooks/internal";
import { resolveNamedPath } from "../workflow/find.ts";
import type { Check } from "./check.ts";
import { claudeArgs } from "./claude-args.ts";
import { describeEnding, describeEvent } from "./describe.ts";
import { type Ending, EXIT_STATUS, eventAsJson, type Tally } from "./events.ts";
import { openLedger } from "./ledger.ts";
import { notify } from "./notify.ts";
import { readQueueFile, runQueue } from "./queue.ts";
import { startReport } from "./report.ts";
import { endingOf, type Limits, type Run } from "./run.ts";
import { runTask } from "./task.ts";

export type RunOptions = Limits & {
  /** False for --no-check. */
  check?: string | false;
  checkRetries: number;
  checkTimeout: number;
  queue?: string;
  json?: boolean;
  restart?: boolean;
  failFast?: boolean;
};

/** A single task, or a queue. */
interface Job {
  /** What makes two commands the same one. */
  identity: string;
  /** The queue or the folder, for the top of the report. */
  subject: string;
  left: number;
  work(run: Run, tally: Tally): Promise<Ending>;
}

/** Does a task, or with `options.queue` a checklist, and reports how it ended. */
export async function startRun(task: string, hostArgs: string[], options: RunOptions): Promise<void> {
  // Whatever ends the process early must not look like success.
  process.exitCode = EXIT_STATUS.failed;
  const system = nodeSystem();
  const project = await findProject(system, process.cwd());
  const { policy, mistakes } = await loadPolicy(system, project);
  for (const mistake of mistakes) console.error(`context-guardian: ${mistake}`);
  if (!policy.enabled)
    throw new Error("The guardian is switched off (`enabled` is false), and run needs it.");

  const args = claudeArgs(hostArgs);
  const stop = new AbortController();
  const job =
    options.queue === undefined ? taskJob(task) : await queueJob(system, options.queue, options.failFast);
  const ledger = await openLedger(system, job.identity, { restart: options.restart, stop });
  for (const name of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(name, () => stop.abort(name));
  const run: Run = {
    system,
    project,
    claudeArgs: args,
    limits: options,
    check: checkOf(options, policy),
    ledger,
    totals: { contexts: 0, cost: 0 },
    report: await startReport(system, oneLine(job.subject, 1000)),
    signal: stop.signal,
    emit: (event) => console.log(options.json ? eventAsJson(event) : describeEvent(event)),
  };

  const tally = { done: 0, left: job.left };
  const ending = await job.work(run, tally).catch((error) => endingOf(error, stop.signal));
  await ledger.release();

  const summary = { ...ending, ...run.totals, ...tally };
  const reportPath = run.report.finish(summary);
  run.emit({ type: "report", tasks: run.report.tasks, path: reportPath });
  run.emit({ type: "end", ...summary });
  if (ending.outcome !== "done") console.error(`context-guardian: ${describeEnding(ending)}`);
  if (policy.notify) notify(policy.notify, options.queue ?? task, summary, reportPath);
  process.exitCode = EXIT_STATUS[ending.outcome];
}

function checkOf({ check, checkRetries, checkTimeout }: RunOptions, policy: Policy): Check | undefined {
  const command = check ?? policy.check;
  return command ? { command, retries: checkRetries, timeoutSeconds: checkTimeout } : undefined;
}

function taskJob(text: string): Job {
  return {
    identity: `task\0${process.cwd()}\0${text}`,
    subject: `a task in ${process.cwd()}`,
    left: 1,
    async work(run, tally) {
      const { ledger } = run;
      const ending: Ending = ledger.entries.get("task")?.done
        ? { outcome: "done", reason: null }
        : (await runTask(run, { key: "task", text })).ending;
      if (ending.outcome !== "done") return ending;
      ledger.entries.clear();
      ledger.save();
      Object.assign(tally, { done: 1, left: 0 });
      return ending;
    },
  };
}

async function queueJob(system: System, given: string, failFast: boolean | undefined): Promise<Job> {
  const path = (await system.realPath((await resolveNamedPath(system, given)).path)) ?? given;
  const { items, unreadLines } = readQueueFile(path);
  if (unreadLines.length)
    console.error(
      `context-guardian: ${oneLine(given, 500)}: Not run, since Markdown reads it as code or plain text: line ${oneLine(unreadLines.join(", "))}. An item starts with "- [ ] ".`,
    );
  if (!items.length) throw new Error(`${given}: It has no checklist item, such as "- [ ] Add a discount".`);
  return {
    identity: `queue\0${path}`,
    subject: path,
    left: items.filter(({ done }) => !done).length,
    work: (run, tally) => runQueue(run, { path, failFast }, tally),
  };
}
