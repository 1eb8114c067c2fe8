import { findProject, loadPolicy, nodeSystem, type System } from "@context-guardian/hooks/internal";
import { confine } from "../workflow/find.ts";
import { claudeArgs } from "./claude-args.ts";
import { describeEnding, type Ending, EXIT_STATUS, printEvent } from "./events.ts";
import { type Ledger, openLedger } from "./ledger.ts";
import { notify } from "./notify.ts";
import { itemsIn, runQueue, type Tally } from "./queue.ts";
import { endingOf, relay } from "./relay.ts";
import type { Run } from "./turn.ts";

export type RunOptions = Run["limits"] & {
  queue?: string;
  json?: boolean;
  restart?: boolean;
  failFast?: boolean;
};

interface Job {
  /** What makes two commands the same one. */
  identity: string;
  left: number;
  work(run: Run, ledger: Ledger, tally: Tally): Promise<Ending>;
}

/** Does a task, or with `options.queue` a checklist, and reports how it ended. */
export async function startRun(task: string, hostArgs: string[], options: RunOptions): Promise<void> {
  // Whatever ends the process early must not look like success.
  process.exitCode = EXIT_STATUS.failed;
  const system = nodeSystem();
  const { policy, mistakes } = await loadPolicy(system, await findProject(system, process.cwd()));
  for (const mistake of mistakes) console.error(`context-guardian: ${mistake}`);
  if (!policy.enabled)
    throw new Error("The guardian is switched off (`enabled` is false), and run needs it.");

  const stop = new AbortController();
  const run: Run = {
    claudeArgs: claudeArgs(hostArgs),
    limits: options,
    totals: { contexts: 0, cost: 0 },
    signal: stop.signal,
    emit: (event) => printEvent(event, !!options.json),
  };
  const job =
    options.queue === undefined ? taskJob(task) : await queueJob(system, options.queue, options.failFast);
  const ledger = await openLedger(system, job.identity, { restart: options.restart, stop });
  for (const name of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(name, () => stop.abort(name));

  const tally = { done: 0, left: job.left };
  const ending = await job.work(run, ledger, tally).catch((error) => endingOf(error, stop.signal));
  await ledger.release();

  const summary = { ...ending, ...run.totals, ...tally };
  run.emit({ type: "end", ...summary });
  if (ending.outcome !== "done") console.error(`context-guardian: ${describeEnding(ending)}`);
  if (policy.notify) notify(policy.notify, options.queue ?? task, summary);
  process.exitCode = EXIT_STATUS[ending.outcome];
}

function taskJob(text: string): Job {
  return {
    identity: `task\0${process.cwd()}\0${text}`,
    left: 1,
    async work(run, ledger, tally) {
      const ending: Ending = ledger.entries.get("task")?.done
        ? { outcome: "done", reason: null }
        : await relay(run, ledger, { key: "task", text, line: null });
      if (ending.outcome !== "done") return ending;
      ledger.entries.clear();
      ledger.save();
      Object.assign(tally, { done: 1, left: 0 });
      return ending;
    },
  };
}

async function queueJob(system: System, given: string, failFast: boolean | undefined): Promise<Job> {
  const path = (await system.realPath((await confine(system, given)).path)) ?? given;
  const items = itemsIn(path);
  if (!items.length) throw new Error(`${given}: It has no checklist item, such as "- [ ] Add a discount".`);
  return {
    identity: `queue\0${path}`,
    left: items.filter(({ done }) => !done).length,
    work: (run, ledger, tally) => runQueue(run, ledger, { path, failFast }, tally),
  };
}
