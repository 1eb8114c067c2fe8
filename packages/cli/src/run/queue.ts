import { oneLine } from "@context-guardian/core/internal";
import type { QueueItem } from "@context-guardian/workflow";
import type { Ending, NoteKind, Tally } from "./events.ts";
import { QueueWatch } from "./queue-watch.ts";
import { limitReached, type Run, type Task, titleOf } from "./run.ts";
import { runTask } from "./task.ts";
import { findBreaker } from "./verify.ts";

/**
 * Takes the unticked items in turn. The file is read again before each, so that it can be edited meanwhile.
 * An item that is blocked or makes no progress is skipped; whatever would stop the next one too ends the run.
 */
export async function runQueue(
  run: Run,
  { path, failFast }: { path: string; failFast?: boolean },
  tally: Tally,
): Promise<Ending> {
  const { ledger } = run;
  let running: string | null = null;
  const note = async (kind: NoteKind, item: QueueItem) =>
    run.report.note({
      kind,
      title: oneLine(await titleOf(run, item.text)),
      line: item.line,
      during: running,
    });
  const watch = new QueueWatch(path, note);

  const items = new Map(watch.read().items.map((item) => [item.key, item]));
  for (const [key, { done, contexts }] of ledger.entries) {
    const item = items.get(key);
    if (item?.done && !done && contexts.length) await note("tickedNotDone", item);
    if (item?.done !== false) ledger.entries.delete(key);
  }
  ledger.save();

  const skipped: Ending[] = [];
  for (;;) {
    const queue = watch.read();
    const open = queue.items.filter(({ done }) => !done);
    tally.left = open.length;
    const next = open.find((item) => watch.mayStart(item));
    if (!next) {
      const late = open.filter((item) => watch.isTooLate(item));
      for (const item of late) await note("addedTooLate", item);
      return combine(late.length ? [...skipped, KEEPS_GROWING] : skipped);
    }

    let item = next;
    if (ledger.entries.get(item.key)?.done) {
      // An earlier run was stopped before it could tick this.
      watch.settle(item, true);
    } else {
      const limit = limitReached(run);
      if (limit) return limit;
      const breakerKey = await findBreaker(run, item);
      const breaker = open.find(({ key }) => key === breakerKey);
      // An item that an earlier run left so goes first, since only it may work on that tree.
      if (breaker && !watch.mayStart(breaker)) return combine([...skipped, await brokenBy(run, breaker)]);
      item = breaker ?? item;

      const { key, text, line } = item;
      let current = item;
      const task: Task = {
        key,
        text,
        title: await titleOf(run, text),
        queue: {
          path,
          line,
          instructions: queue.instructionsFor(item),
          async review(calls) {
            current = await watch.review(item, calls);
          },
          setTick: (done) => watch.settle(current, done),
        },
      };
      running = oneLine(task.title);
      await watch.start(item);
      const { outcome, reason } = await runTask(run, task);
      if (outcome !== "done") {
        ledger.rename(key, current.key);
        if (failFast || (outcome !== "blocked" && outcome !== "noProgress")) return { outcome, reason };
        skipped.push({ outcome, reason: `"${oneLine(task.title, 80)}": ${reason}` });
        continue;
      }
    }
    ledger.entries.delete(item.key);
    ledger.save();
    tally.done++;
  }
}

const KEEPS_GROWING: Ending = {
  outcome: "noProgress",
  reason: "Items keep being added to the queue, so the latest are left for the next run.",
};

async function brokenBy(run: Run, { text, line }: QueueItem): Promise<Ending> {
  const title = oneLine(await titleOf(run, text), 80);
  const reason = `The check has failed since "${title}" (line ${line}), which is not done, so no other item was started. Answer that item, or undo its changes.`;
  return { outcome: "blocked", reason };
}

/** The outcome is that of the first. The reasons start with the last, which is why the run ended. */
function combine(endings: Ending[]): Ending {
  const reason =
    endings
      .map(({ reason }) => reason)
      .reverse()
      .join("; ") || null;
  return { outcome: endings[0]?.outcome ?? "done", reason };
}
