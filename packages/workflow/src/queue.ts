import { type Line, linesOf } from "@context-guardian/core/internal";
import { enforceLimit } from "./limits.ts";

export interface QueueItem {
  /** Safe in a file name. It outlasts edits to other lines, and notes added under an item with a unique title. */
  key: string;
  /** The first line, without its marker and box. */
  title: string;
  /** The title and all that is indented under it. */
  text: string;
  done: boolean;
  /** Counted from 1. */
  line: number;
}

interface Task {
  head: Line;
  title: string;
  details: string[];
  indent: number;
  done: boolean;
  /** The offset of the character between the brackets. */
  box: number;
}

const CHECKBOX = /^([ \t]*(?:[-*+]|\d{1,9}[.)])[ \t]+\[)([ xX])\](?:\s|$)/;

/** The top-level items of a Markdown checklist, ticked or not. */
export function readQueue(text: string): QueueItem[] {
  return itemsOf(tasksOf(text));
}

/** Ticks the item wherever it now stands. The text is returned as it is if the item is gone. */
export function tickItem(text: string, item: QueueItem): string {
  const tasks = tasksOf(text);
  const items = itemsOf(tasks);
  const byKey = items.findIndex(({ key, title }) => key === item.key && title === item.title);
  // The key changes when another item takes or gives up the same title.
  const found = byKey >= 0 ? byKey : items.findIndex((other) => other.text === item.text && isFirst(item));
  const task = tasks[found];
  return !task || task.done ? text : `${text.slice(0, task.box)}x${text.slice(task.box + 1)}`;
}

function tasksOf(text: string): Task[] {
  enforceLimit("characters", text.length);
  const tasks: Task[] = [];
  let current: Task | undefined;
  for (const line of linesOf(text)) {
    if (line.kind === "comment") continue;
    const indent = indentOf(line.text);
    if (current && (line.text.trim() === "" || indent >= current.indent + 2)) {
      current.details.push(line.text);
      continue;
    }
    const [marker = "", lead, mark] = (line.kind === "prose" && CHECKBOX.exec(line.text)) || [];
    current = undefined;
    if (!lead) continue;
    const title = line.text
      .slice(marker.length)
      .replace(/(?<!`)<!--.*?(?:-->|$)/gs, "")
      .trim();
    current = { head: line, title, details: [], indent, done: mark !== " ", box: line.offset + lead.length };
    tasks.push(current);
  }
  return tasks.filter((task) => textOf(task) !== "");
}

function itemsOf(tasks: readonly Task[]): QueueItem[] {
  const titles = new Map<string, number>();
  for (const { title } of tasks) count(titles, title);
  const digests = new Map<string, number>();
  return tasks.map((task) => {
    const { title, done, head } = task;
    const text = textOf(task);
    const digest = digestOf(titles.get(title) === 1 ? title : text.replace(/\[[xX]\]/g, "[ ]"));
    return { key: `${digest}-${count(digests, digest)}`, title, text, done, line: head.number };
  });
}

function isFirst({ key }: QueueItem): boolean {
  return key.endsWith("-1");
}

function textOf({ title, details }: Task): string {
  return [title, ...details].join("\n").trim();
}

function indentOf(line: string): number {
  return line.slice(0, line.length - line.trimStart().length).replaceAll("\t", "    ").length;
}

function count(counts: Map<string, number>, key: string): number {
  const total = (counts.get(key) ?? 0) + 1;
  counts.set(key, total);
  return total;
}

/** FNV-1a, since Web Crypto has no synchronous hash. */
function digestOf(text: string): string {
  let hash = 0x811c9dc5;
  for (let index = 0; index < text.length; index++)
    hash = Math.imul(hash ^ text.charCodeAt(index), 0x01000193);
  return (hash >>> 0).toString(16).padStart(8, "0");
}
