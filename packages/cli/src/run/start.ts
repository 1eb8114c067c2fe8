import { oneLine, type Policy } from "@context-guardian/core/internal";
import { findProject, loadPolicy, nodeSystem, type System } from "@context-guardian/hooks/internal";
import { resolveNamedPath } from "../workflow/find.ts";
import type { Check } from "./check.ts";
import { Commits } from "./commits/commits.ts";
import { openRepository } from "./commits/repository.ts";
import { describeEnding, describeEvent } from "./describe.ts";
import { type Ending, EXIT_STATUS, eventAsJson, type QueueNote, type Tally } from "./events.ts";
import { prepareHosts } from "./hosts.ts";
import { type Ledger, openLedger } from "./ledger.ts";
import { createMask } from "./mask.ts";
import { notify } from "./notify.ts";
import { runQueue } from "./queue.ts";
import { readQueueFile, setTick } from "./queue-file.ts";
import { startReport } from "./report.ts";
import { endingOf, type Limits, type Run, titleOf } from "./run.ts";
import { runTask } from "./task.ts";

export type RunOptions = Limits & {
  host: string;
  fallback?: string;
  /** False for --no-check. */
  check?: string | false;
  checkRetries: number;
  checkTimeout: number;
  commit?: boolean;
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
  /** The task, or the whole queue. */
  text: string;
  queuePath?: string;
  left: number;
  work(run: Run, tally: Tally): Promise<Ending>;
}

/** In seconds. It is for the user's git hooks, which may run a whole test suite. */
const GIT_TIMEOUT = 1800;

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

  const hosts = await prepareHosts(options, hostArgs);
  const stop = new AbortController();
  const job =
    options.queue === undefined ? taskJob(task) : await queueJob(system, options.queue, options.failFast);
  const repository = options.commit ? await openRepository(GIT_TIMEOUT) : undefined;
  const ledger = await openLedger(system, job.identity, { restart: options.restart, stop });
  // Two runs that commit in one worktree would take each other's changes.
  const worktreeLock = repository && (await openLedger(system, `worktree\0${repository.root}`, { stop }));
  for (const name of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(name, () => stop.abort(name));
  const commits = repository && new Commits(repository, ledger, job.queuePath, stop.signal);
  const notes = commits ? await prepareWorktree(commits, ledger, job) : requireNoBranches(ledger);
  const check = checkOf(options, policy);
  const run: Run = {
    system,
    project,
    hosts,
    limits: options,
    check,
    checkStillPasses: false,
    commits,
    ledger,
    totals: { contexts: 0, cost: hosts[0].reportsCost ? 0 : null },
    report: startReport(system, { project, subject: oneLine(job.subject, 1000), notes }),
    mask: await createMask([check?.command ?? "", job.text]),
    signal: stop.signal,
    emit: (event) => console.log(options.json ? eventAsJson(event) : describeEvent(event)),
  };

  const tally = { done: 0, left: job.left };
  const { outcome, reason } = await job.work(run, tally).catch((error) => endingOf(error, stop.signal));
  await ledger.release();
  await worktreeLock?.release();

  const costIsPartial = run.report.tasks.some(({ hosts }) => hosts.some(({ cost }) => cost === null));
  const summary = {
    costIsPartial,
    outcome,
    reason: reason && (await run.mask(reason)),
    ...run.totals,
    ...tally,
  };
  const path = run.report.finish(summary);
  run.emit({ type: "report", tasks: run.report.tasks, notes: run.report.notes, path });
  run.emit({ type: "end", ...summary });
  if (outcome !== "done") console.error(`context-guardian: ${describeEnding(summary)}`);
  if (policy.notify) notify(policy.notify, await run.mask(options.queue ?? task), summary, path);
  process.exitCode = EXIT_STATUS[outcome];
}

/** Finishes the task that a killed run left in the worktree, which must then be clean. */
async function prepareWorktree(commits: Commits, ledger: Ledger, { queuePath }: Job): Promise<QueueNote[]> {
  const notes: QueueNote[] = [];
  for (const [key, entry] of ledger.entries) {
    const title = entry.hold?.title;
    if (title === undefined) continue;
    const item = queuePath ? readQueueFile(queuePath).items.find((each) => each.key === key) : undefined;
    const { commit, branch } = await commits.recover(entry, (done) => {
      if (queuePath && item) setTick(queuePath, item, done);
    });
    const about = { title: oneLine(title), line: item?.line ?? null, during: null };
    if (commit || branch) notes.push({ kind: "recovered", ...about, commit, branch });
  }
  await commits.requireCleanTree();
  return notes;
}

/** Without --commit, a task would go on from a record of changes that the worktree does not have. */
function requireNoBranches({ entries }: Ledger): QueueNote[] {
  for (const entry of entries.values()) {
    if (entry.branch && !entry.done)
      throw new Error(
        `Unfinished work is on the branch ${entry.branch.name}. Use --commit to go on with it, or --restart to leave it there.`,
      );
    entry.hold = undefined;
  }
  return [];
}

function checkOf({ check, checkRetries, checkTimeout }: RunOptions, policy: Policy): Check | undefined {
  const command = check ?? policy.check;
  return command ? { command, retries: checkRetries, timeoutSeconds: checkTimeout } : undefined;
}

function taskJob(text: string): Job {
  return {
    identity: `task\0${process.cwd()}\0${text}`,
    subject: `a task in ${process.cwd()}`,
    text,
    left: 1,
    async work(run, tally) {
      const { ledger } = run;
      const ending: Ending = ledger.entries.get("task")?.done
        ? { outcome: "done", reason: null }
        : await runTask(run, { key: "task", text, title: await titleOf(run, text) });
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
  const { items, unreadLines, text } = readQueueFile(path);
  if (unreadLines.length)
    console.error(
      `context-guardian: ${oneLine(given, 500)}: Not run, since Markdown reads it as code or plain text: line ${oneLine(unreadLines.join(", "))}. An item starts with "- [ ] ".`,
    );
  if (!items.length) throw new Error(`${given}: It has no checklist item, such as "- [ ] Add a discount".`);
  return {
    identity: `queue\0${path}`,
    subject: path,
    text,
    queuePath: path,
    left: items.filter(({ done }) => !done).length,
    work: (run, tally) => runQueue(run, { path, failFast }, tally),
  };
}
