import type { Line, LineRange, MarkdownDocument } from "@context-guardian/core/internal";
import { WorkflowError } from "../error.ts";

/** A list item with a checkbox that is not inside another such item. */
export interface ChecklistItem extends LineRange {
  /** The rest of the first line, after the box. */
  firstLine: string;
  done: boolean;
  /** The offset in the document of the character between the brackets. */
  box: number;
}

const CHECKBOX = /^(\s*(?:[-*+]|\d{1,9}[.)])\s+\[)([ xX\u00A0])\](?:\s|$)/;
/** Also matches what was probably meant as an unticked item: `- []`, `-[ ]`, a bare `[ ]`, or one in a quotation. */
const LIKE_EMPTY_CHECKBOX = /^[\s>]*(?:(?:[-*+]|\d{1,9}[.)])\s*)?\[\s*\](?![([])/;

export function checklistOf({ lines, blocks }: MarkdownDocument): ChecklistItem[] {
  const items: ChecklistItem[] = [];
  for (const { type, start, end } of blocks) {
    const [line, previous] = [lines[start], items.at(-1)];
    if (type !== "item" || !line) continue;
    if (previous && start < previous.end) {
      if (end > previous.end) previous.end = endOfIndented(lines, { start: previous.start, end });
      continue;
    }
    const [marker = "", beforeMark, mark = ""] = CHECKBOX.exec(line.text) ?? [];
    if (!beforeMark) continue;
    items.push({
      start,
      end: endOfIndented(lines, { start, end }),
      firstLine: line.text.slice(marker.length),
      done: /x/i.test(mark),
      box: line.offset + beforeMark.length,
    });
  }
  return items;
}

/** People indent by two spaces under "1." too, where Markdown asks for three. Such lines stay with the item. */
function endOfIndented(lines: Line[], item: LineRange): number {
  const least = indentOf(lines[item.start]?.text ?? "") + 2;
  let end = item.end;
  for (let line = lines[end]; line && (!line.text.trim() || indentOf(line.text) >= least); line = lines[end])
    end++;
  return end;
}

function indentOf(line: string): number {
  return line.slice(0, line.length - line.trimStart().length).replaceAll("\t", "    ").length;
}

/**
 * The numbers of the lines that look like unticked items, but are code or plain text to Markdown.
 * @throws If that is because a fence or a comment was left open, which is never meant.
 */
export function findUnreadItems({ lines, blocks }: MarkdownDocument, items: ChecklistItem[]): number[] {
  const isInItem = new Uint8Array(lines.length);
  for (const { start, end } of items) isInItem.fill(1, start, end);
  const outside = lines.flatMap(({ text }, index) =>
    !isInItem[index] && LIKE_EMPTY_CHECKBOX.test(text) ? index : [],
  );

  const last = blocks.at(-1);
  if (last && "unclosed" in last && last.unclosed) {
    // An earlier fence may be the one that lacks its end, and have taken this one's start for it.
    const hidden = outside.find(
      (index) => lines[index]?.kind === last.type && (last.type === "code" || index > last.start),
    );
    if (hidden !== undefined)
      throw new WorkflowError(
        `The ${last.type === "code" ? "code fence" : "comment"} on line ${last.start + 1} is never closed, and the item on line ${hidden + 1} is hidden. Close it.`,
      );
  }
  return outside.flatMap((index) => (lines[index]?.kind === "comment" ? [] : index + 1));
}
