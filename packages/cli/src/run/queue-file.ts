import { readFileSync, statSync } from "node:fs";
import { oneLine } from "@context-guardian/core/internal";
import { losslessText, rewriteFile } from "@context-guardian/hooks/internal";
import { parseQueue, type Queue, type QueueItem, tickItem, untickItem } from "@context-guardian/workflow";

const MAX_QUEUE = 2_000_000;

export function readQueueFile(path: string): Queue & { text: string } {
  return namingFile(path, () => {
    const file = statSync(path);
    if (!file.isFile()) throw new Error("It is not a regular file.");
    if (file.size > MAX_QUEUE) throw new Error("It is over the limit of 2 MB.");
    const text = losslessText(readFileSync(path));
    return { ...parseQueue(text), text };
  });
}

export function setTick(path: string, item: QueueItem, done: boolean): void {
  namingFile(path, () => rewriteFile(path, (text) => (done ? tickItem : untickItem)(text, item)));
}

/** Puts the file's name in front of whatever goes wrong with it. */
function namingFile<T>(path: string, work: () => T): T {
  try {
    return work();
  } catch (error) {
    throw new Error(`${oneLine(path, 500)}: ${(error as Error).message}`);
  }
}
