import type { MarkdownDocument } from "@context-guardian/core/internal";
import { parseMarkdownFile } from "../markdown/parse.ts";
import { type ChecklistItem, checklistOf, findUnreadItems } from "./checklist.ts";
import { isFirstOfItsKind, keysOf } from "./keys.ts";

export interface QueueItem {
  /** Safe in a file name. It outlasts edits to other lines, and notes added under an item with a unique title. */
  key: string;
  /** The first line, without its marker and box. */
  title: string;
  /** The whole item, from the title on. */
  text: string;
  done: boolean;
  /** Counted from 1. */
  line: number;
}

export interface Queue {
  /** The top-level items, ticked or not. */
  items: QueueItem[];
  /** The numbers of the lines that look like unticked items but are none, such as those in a code block. */
  unreadLines: number[];
  /** The text outside all items. Where it divides the list into parts, the place of this item is marked. */
  instructionsFor(item: QueueItem): string;
}

const PLACE_OF_ITEM = "(Your item stands here.)";

export function parseQueue(text: string): Queue {
  const document = parseMarkdownFile(text);
  const checklist = checklistOf(document);
  const visible = visibleLines(document);
  return {
    items: itemsOf(checklist, visible),
    unreadLines: findUnreadItems(document, checklist),
    instructionsFor: (item) => instructionsOf(checklist, visible, item),
  };
}

export function readQueue(text: string): QueueItem[] {
  return parseQueue(text).items;
}

/** Ticks the item wherever it now stands. The text is returned as it is if the item is gone. */
export function tickItem(text: string, item: QueueItem): string {
  return setDone(text, item, true);
}

export function untickItem(text: string, item: QueueItem): string {
  return setDone(text, item, false);
}

function setDone(text: string, item: QueueItem, done: boolean): string {
  const document = parseMarkdownFile(text);
  const checklist = checklistOf(document);
  const items = itemsOf(checklist, visibleLines(document));
  const found =
    items.find(({ key, title }) => key === item.key && title === item.title) ??
    // The key changes when another item takes or gives up the same title.
    items.find((other) => other.text === item.text && isFirstOfItsKind(item.key));
  const place = found && checklist.find(({ start }) => start + 1 === found.line);
  if (!place || place.done === done) return text;
  return text.slice(0, place.box) + (done ? "x" : " ") + text.slice(place.box + 1);
}

/** The text of each line, or undefined for one that is all comment. */
type VisibleLines = Array<string | undefined>;

function visibleLines({ lines, blocks }: MarkdownDocument): VisibleLines {
  const visible: VisibleLines = lines.map(({ text }) => text);
  for (const block of blocks) {
    if (block.type !== "comment" || block.unclosed) continue;
    const last = visible[block.end - 1] ?? "";
    visible.fill(undefined, block.start, block.end);
    visible[block.end - 1] = withoutFinalComments(last.slice(last.indexOf("-->") + 3)) || undefined;
  }
  return visible;
}

/** A comment in the middle of a sentence stays, since a task may be about it. */
function withoutFinalComments(line: string): string {
  let text = line.trim();
  while (text.endsWith("-->") && text.includes("<!--")) {
    const start = text.lastIndexOf("<!--");
    if (text.indexOf("-->", start) < text.length - 3) break;
    text = text.slice(0, start).trimEnd();
  }
  return text;
}

function itemsOf(checklist: ChecklistItem[], visible: VisibleLines): QueueItem[] {
  const items = checklist.flatMap(({ start, end, firstLine, done }) => {
    const title = withoutFinalComments(firstLine);
    const details = visible.slice(start + 1, end).filter((line) => line !== undefined);
    const text = [title, ...details].join("\n").trim();
    return text ? { firstLine, details, title, text, done, line: start + 1 } : [];
  });
  const keys = keysOf(items);
  return items.map(({ title, text, done, line }, index) => ({
    key: keys[index] ?? "",
    title,
    text,
    done,
    line,
  }));
}

function instructionsOf(checklist: ChecklistItem[], visible: VisibleLines, { line }: QueueItem): string {
  const textBetween = (start: number, end: number | undefined) =>
    visible
      .slice(start, end)
      .filter((text) => text !== undefined)
      .join("\n")
      .trim();
  const gaps = [0, ...checklist.map(({ end }) => end)].map((start, index) =>
    textBetween(start, checklist[index]?.start),
  );
  const isDivided = gaps.slice(1, -1).some(Boolean);
  if (isDivided) gaps.splice(checklist.findIndex(({ start }) => start + 1 === line) + 1, 0, PLACE_OF_ITEM);
  return gaps.filter(Boolean).join("\n\n");
}
