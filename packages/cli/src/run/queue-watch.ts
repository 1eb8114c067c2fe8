import { existsSync } from "node:fs";
import { git } from "@context-guardian/hooks/internal";
import type { QueueItem } from "@context-guardian/workflow";
import { basename, dirname, normalize } from "pathe";
import { writeText } from "../write.ts";
import type { NoteKind } from "./events.ts";
import { readQueueFile, setTick } from "./queue-file.ts";
import type { ToolCalls } from "./tool-calls.ts";

/** An item that is added while an added item runs belongs to the next round. Without a last one, a queue could grow for ever. */
const MAX_ROUNDS = 3;

interface Known {
  item: QueueItem;
  round: number;
  /** `ticked` is by someone else, during this run. */
  state: "open" | "tried" | "finished" | "ticked";
}

type Report = (kind: NoteKind, item: QueueItem) => Promise<void>;

/** What this run knows of each item. The file alone cannot be trusted with that: an agent can edit it, and git undo it. */
export class QueueWatch {
  readonly #path: string;
  readonly #report: Report;
  #known = new Map<string, Known>();
  /** The round of the item that was started last. */
  #round = -1;
  #queue: ReturnType<typeof readQueueFile>;
  /** The commit that HEAD was at when that item started. */
  #startCommit: string | undefined;

  constructor(path: string, report: Report) {
    this.#path = path;
    this.#report = report;
    this.#queue = readQueueFile(path);
  }

  /** Reads the file again. Items that have left it are remembered, since git may bring them back. */
  read(): ReturnType<typeof readQueueFile> {
    const before = countTitles(this.#queue.items);
    this.#queue = readQueueFile(this.#path);
    const now = countTitles(this.#queue.items);
    for (const item of this.#queue.items) {
      // Items with one title are told apart by their order, which means nothing once their number has changed.
      const isSame = (before.get(item.title) ?? now.get(item.title)) === now.get(item.title);
      const known = isSame ? this.#known.get(item.key) : undefined;
      const added = { round: this.#round + 1, state: item.done ? "finished" : "open" } as const;
      this.#known.set(item.key, { ...(known ?? added), item });
    }
    return this.#queue;
  }

  mayStart({ key, done }: QueueItem): boolean {
    const known = this.#known.get(key);
    return !done && !!known && known.round <= MAX_ROUNDS && ["open", "ticked"].includes(known.state);
  }

  isTooLate({ key }: QueueItem): boolean {
    return (this.#known.get(key)?.round ?? 0) > MAX_ROUNDS;
  }

  async start(item: QueueItem): Promise<void> {
    this.#round = this.#known.get(item.key)?.round ?? 0;
    this.#startCommit = await this.#git("rev-parse", "--verify", "HEAD");
  }

  /** Ticks an item that is done, and unticks one that is not. Neither is started again. */
  settle(item: QueueItem, done: boolean): void {
    const known = this.#known.get(item.key);
    if (known) known.state = done ? "finished" : "tried";
    setTick(this.#path, item, done);
  }

  /**
   * Mends and reports what happened to the file while an item's agent was at work.
   * @returns That item as it now stands.
   */
  async review(own: QueueItem, calls: ToolCalls): Promise<QueueItem> {
    const { items: before, text } = this.#queue;
    if (!existsSync(this.#path) || (await this.#wasRevertedByGit(calls))) {
      writeText(this.#path, text);
      await this.#report("filePutBack", own);
    }
    const { items } = this.read();
    const byFileTool = calls.editedFiles.has(normalize(this.#path));
    const gone = missingFrom(items, before);
    // An agent may add a word such as "(done)" to its own item, which does not make it a new one.
    const inItsPlace = items[before.indexOf(own)];
    const isRenamed =
      gone.includes(own) &&
      (byFileTool || calls.hasRun(basename(this.#path))) &&
      missingFrom(before, items).some((added) => added === inItsPlace);
    // Its key also changes when another item takes its title.
    const same = items.find(({ key }) => key === own.key) ?? items.find(({ text }) => text === own.text);
    const current = (isRenamed && inItsPlace) || same || own;

    for (const item of gone) if (!item.done && item !== own) await this.#report("removed", item);
    for (const item of items) {
      const known = this.#known.get(item.key);
      if (!known || item.key === current.key) continue;
      if (known.state === "finished" && !item.done) {
        setTick(this.#path, item, true);
        await this.#report("tickPutBack", item);
      } else if (item.done && (known.state === "open" || known.state === "tried")) {
        // A tick from a shell command cannot be told from one that the user gave meanwhile.
        if (byFileTool) setTick(this.#path, item, false);
        await this.#report(
          byFileTool ? "tickRemoved" : known.state === "open" ? "tickedNotRun" : "tickedNotDone",
          item,
        );
        if (!byFileTool) known.state = known.state === "open" ? "ticked" : "finished";
      }
    }
    return current;
  }

  /** Whether the agent's git has taken away what the user had written and not committed, as `git stash` does, or gone to an older version. */
  async #wasRevertedByGit(calls: ToolCalls): Promise<boolean> {
    const [start, name] = [this.#startCommit, basename(this.#path)];
    if (!start || !calls.hasRun("git ")) return false;
    // What a commit on top of the start has done to the file was meant.
    const hasGoneOn = (await this.#git("merge-base", "--is-ancestor", start, "HEAD")) !== undefined;
    const committed = await this.#git("rev-parse", "--verify", `${hasGoneOn ? start : "HEAD"}:./${name}`);
    if (!committed || committed !== (await this.#git("hash-object", "--", name))) return false;
    const withoutTicks = (text: string) => text.replace(/\[[xX]\]/g, "[ ]");
    return withoutTicks(readQueueFile(this.#path).text) !== withoutTicks(this.#queue.text);
  }

  async #git(...args: string[]): Promise<string | undefined> {
    return (await git(dirname(this.#path), args))?.trim();
  }
}

function countTitles(items: QueueItem[]): Map<string, number> {
  const counts = new Map<string, number>();
  for (const { title } of items) counts.set(title, (counts.get(title) ?? 0) + 1);
  return counts;
}

/** Those of `items` whose title is not in `list`. */
function missingFrom(list: QueueItem[], items: QueueItem[]): QueueItem[] {
  const titles = countTitles(list);
  return items.filter(({ title }) => !titles.has(title));
}
