import { readFileSync, statSync } from "node:fs";
import { oneLine } from "@context-guardian/core/internal";
import { losslessText, rewriteFile } from "@context-guardian/hooks/internal";
import { parseQueue, type Queue, type QueueItem, tickItem, untickItem } from "@context-guardian/workflow";
import { normalize } from "pathe";
import type { Ending, Tally } from "./events.ts";
import { limitReached, type Run } from "./run.ts";
import { titleOf } from "./session-record.ts";
import { runTask } from "./task.ts";

const MAX_QUEUE = 2_000_000;

export function readQueueFile(path: string): Queue {
  return namingFile(path, () => {
    const file = statSync(path);
    if (!file.isFile()) throw new Error("It is not a regular file.");
    if (file.size > MAX_QUEUE) throw new Error("It is over the limit of 2 MB.");
    return parseQueue(losslessText(readFileSync(path)));
  });
}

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
  const openKeys = new Set(readQueueFile(path).items.flatMap(({ key, done }) => (done ? [] : key)));
  for (const key of ledger.entries.keys()) if (!openKeys.has(key)) ledger.entries.delete(key);
  ledger.save();

  const skipped = new Map<string, Ending>();
  for (;;) {
    const queue = readQueueFile(path);
    const open = queue.items.filter(({ done }) => !done);
    tally.left = open.length;
    const item = open.find(({ key }) => !skipped.has(key));
    if (!item) return combine([...skipped.values()]);

    const { key, text, line } = item;
    if (!ledger.entries.get(key)?.done) {
      const limit = limitReached(run);
      if (limit) return limit;
      const task = { key, text, queue: { path, line, instructions: queue.instructionsFor(item) } };
      const { ending, editedFiles } = await runTask(run, task);
      const { outcome, reason } = ending;
      reviewOtherTicks(
        path,
        open.filter((other) => other !== item),
        editedFiles.has(normalize(path)),
      );
      if (outcome !== "done") {
        // The agent may have ticked its own item, but a tick must mean that the work was checked.
        editItem(path, item, untickItem);
        if (failFast || (outcome !== "blocked" && outcome !== "noProgress")) return { outcome, reason };
        skipped.set(key, { outcome, reason: `"${oneLine(await titleOf(task), 80)}": ${reason}` });
        continue;
      }
    }
    editItem(path, item, tickItem);
    ledger.entries.delete(key);
    ledger.save();
    tally.done++;
  }
}

/** Other items that were ticked during a task were not checked. The agent's ticks go; the user's are theirs to make. */
function reviewOtherTicks(path: string, wereOpen: QueueItem[], byAgent: boolean): void {
  const keys = new Set(wereOpen.map(({ key }) => key));
  for (const item of readQueueFile(path).items.filter(({ key, done }) => done && keys.has(key))) {
    if (byAgent) editItem(path, item, untickItem);
    const what = byAgent
      ? "by another item's agent, so the tick is removed"
      : "meanwhile, so it is neither run nor checked";
    console.error(`context-guardian: The item on line ${item.line} was ticked ${what}.`);
  }
}

function editItem(path: string, item: QueueItem, edit: typeof tickItem): void {
  namingFile(path, () => rewriteFile(path, (text) => edit(text, item)));
}

function combine(skipped: Ending[]): Ending {
  const reason = skipped.map(({ reason }) => reason).join("; ") || null;
  return { outcome: skipped[0]?.outcome ?? "done", reason };
}

/** Puts the file's name in front of whatever goes wrong with it. */
function namingFile<T>(path: string, work: () => T): T {
  try {
    return work();
  } catch (error) {
    throw new Error(`${oneLine(path, 500)}: ${(error as Error).message}`);
  }
}
