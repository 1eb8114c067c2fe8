import { head, tail } from "../text.ts";
import { gapLine, isEntry, type Line } from "./line.ts";

/** The most characters that are kept of one text. Prompts, pins, plans and handoffs are kept whole. */
export const MAX_TEXT = { command: 4000, output: 16_000, reply: 64_000 } as const;

/** The most characters that a journal keeps of commands with their output, and of replies, reports, messages and edits. */
export const MAX_TOTAL: Sizes = { commands: 4_000_000, replies: 2_000_000 };

export interface Sizes {
  commands: number;
  replies: number;
}

/** About what a line's id, time and field names take. */
const LINE_OVERHEAD = 80;

/** A text of at most about `most` characters, cut in the middle. */
export function cutInMiddle(text: string, most: number): string {
  if (text.length <= most) return text;
  // Cuts fall between words: half of a secret would no longer be recognised and masked.
  const start = head(text, (most * 2) / 3).replace(/(?<=\s)\S{1,500}$/, "");
  const end = tail(text, Math.floor(most / 3)).replace(/^\S{1,500}(?=\s)/, "");
  // Joining copies the parts. A mere slice would keep the whole text in memory.
  return [start, "[… cut …]", end].join("\n");
}

function budgetOf(line: Line): keyof Sizes | undefined {
  if (line.kind === "command") return "commands";
  return ["reply", "report", "message", "edit"].includes(line.kind) ? "replies" : undefined;
}

/** Adds a line to the totals or, with a `sign` of -1, takes it off. */
export function addToSizes(sizes: Sizes, line: Line, sign: 1 | -1 = 1): void {
  const budget = budgetOf(line);
  if (budget && isEntry(line))
    sizes[budget] += sign * (LINE_OVERHEAD + line.text.length + (line.command?.length ?? 0));
}

export function isOverLimit({ commands, replies }: Sizes): boolean {
  return commands > MAX_TOTAL.commands || replies > MAX_TOTAL.replies;
}

/** Drops lines from the start, taking them off `sizes`, until a quarter of each limit is free again. */
export function withoutOldest(lines: Line[], sizes: Sizes): Line[] {
  const kept = lines.filter((line) => {
    const budget = budgetOf(line);
    if (!budget || sizes[budget] <= MAX_TOTAL[budget] * 0.75) return true;
    addToSizes(sizes, line, -1);
    return false;
  });
  return kept.length < lines.length ? [gapLine("limit", lines.length - kept.length), ...kept] : kept;
}
