/** Anything whose status has been through `statusOf`. */
export interface HasStatus {
  status: string | null;
}

const DONE = /^(?:completed?|done|pass(?:ed)?|finished|closed|resolved|shipped|skipped|cancell?ed)\b/;
const RUNNING = /\b(?:in progress|running|executing|in revision|in review)\b|^(?:active|started|wip)\b/;
const REJECTED = /^(?:fail(?:ed)?|rejected|revise|escalated)\b/;

/** One spelling for "IN_PROGRESS", "In-Progress" and "🔄 **in progress**". */
export function statusOf(text: string | undefined): string | null {
  const words = text?.toLowerCase().match(/[\p{L}\p{N}]+(?:\.\d+)?/gu);
  return words?.join(" ") ?? null;
}

/** Needs no more work, whether it succeeded or was dropped. */
export function isDone({ status }: HasStatus): boolean {
  return DONE.test(status ?? "");
}

export function isOpen(item: HasStatus): boolean {
  return !isDone(item);
}

export function isRunning(item: HasStatus): boolean {
  return isOpen(item) && RUNNING.test(item.status ?? "");
}

export function isRejected({ status }: HasStatus): boolean {
  return REJECTED.test(status ?? "");
}
