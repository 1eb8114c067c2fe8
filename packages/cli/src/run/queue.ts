import { readFileSync, statSync } from "node:fs";
import { oneLine } from "@context-guardian/core/internal";
import { losslessText, rewriteFile } from "@context-guardian/hooks/internal";
import { type QueueItem, readQueue, tickItem } from "@context-guardian/workflow";
import type { Ending } from "./events.ts";
import type { Ledger } from "./ledger.ts";
import { limitReached, relay } from "./relay.ts";
import type { Run } from "./turn.ts";

export interface Tally {
  done: number;
  left: number;
}

const MAX_QUEUE = 2_000_000;

/** Runs a file operation, naming the queue if it fails. */
function onQueue<T>(path: string, work: () => T): T {
  try {
    return work();
  } catch (error) {
    throw new Error(`${oneLine(path, 500)}: ${(error as Error).message}`);
  }
}

export function itemsIn(path: string): QueueItem[] {
  return onQueue(path, () => {
    const file = statSync(path);
    if (!file.isFile()) throw new Error("It is not a regular file.");
    if (file.size > MAX_QUEUE) throw new Error("It is over the limit of 2 MB.");
    return readQueue(losslessText(readFileSync(path)));
  });
}

/**
 * Takes the unticked items in turn. The file is read again before each, so that it can be edited meanwhile.
 * An item that is blocked or makes no progress is passed over; whatever would stop the next one too ends the run.
 */
export async function runQueue(
  run: Run,
  ledger: Ledger,
  { path, failFast }: { path: string; failFast?: boolean },
  tally: Tally,
): Promise<Ending> {
  const openItems = () => itemsIn(path).filter(({ done }) => !done);
  const keys = new Set(openItems().map(({ key }) => key));
  for (const key of ledger.entries.keys()) if (!keys.has(key)) ledger.entries.delete(key);
  ledger.save();

  const setbacks = new Map<string, Ending>();
  for (;;) {
    const open = openItems();
    tally.left = open.length;
    const item = open.find(({ key }) => !setbacks.has(key));
    if (!item) return summed([...setbacks.values()]);

    if (!ledger.entries.get(item.key)?.done) {
      const limit = limitReached(run);
      if (limit) return limit;
      const { outcome, reason } = await relay(run, ledger, item);
      if (outcome !== "done") {
        if (failFast || (outcome !== "blocked" && outcome !== "noProgress")) return { outcome, reason };
        setbacks.set(item.key, { outcome, reason: `"${oneLine(item.title, 80)}": ${reason}` });
        continue;
      }
    }
    onQueue(path, () => rewriteFile(path, (text) => tickItem(text, item)));
    ledger.entries.delete(item.key);
    ledger.save();
    tally.done++;
  }
}

function summed(setbacks: Ending[]): Ending {
  const reason = setbacks.map(({ reason }) => reason).join("; ") || null;
  return { outcome: setbacks[0]?.outcome ?? "done", reason };
}
