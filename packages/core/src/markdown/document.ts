import type { Token } from "markdown-it";
import { blockTokensOf, checkLineCount } from "./parser.ts";

export interface Line {
  /** Without its line ending or a byte order mark. */
  text: string;
  /** Where `text` starts in the document. */
  offset: number;
  kind: "prose" | "code" | "comment";
}

/** The indexes of a block's lines. `end` is the one after its last. */
export interface LineRange {
  start: number;
  end: number;
}

export type Block = LineRange & {
  /** How many list items it is inside. */
  depth: number;
} & (
    | { type: "heading"; level: number; text: string }
    | { type: "paragraph"; text: string }
    /** `text` is the item's first paragraph. */
    | { type: "item"; text: string }
    /** The first row is the header. */
    | { type: "table"; rows: string[][] }
    /** An unclosed fence or comment runs to the end of its list item, or of the document. */
    | { type: "code" | "comment"; unclosed: boolean }
    | { type: "rule" }
  );

export interface MarkdownDocument {
  lines: Line[];
  /** In the order of their first lines. An item comes before the blocks inside it. */
  blocks: Block[];
}

const LINE = /\uFEFF?([^\r\n]*)(\r\n?|\n|$)/g;

/**
 * Parses Markdown into blocks, and keeps the place of each line in the original text.
 * @throws MarkdownLimitError
 */
export function parseMarkdown(markdown: string): MarkdownDocument {
  const lines = splitLines(markdown);
  // Editors and pasting leave no-break spaces where ordinary ones were meant.
  const source = lines.map(({ text }) => `${text.replaceAll("\u00A0", " ")}\n`).join("");
  const blocks = blocksOf(blockTokensOf(source));
  for (const { type, start, end } of blocks) {
    if (type === "code" || type === "comment") for (const line of lines.slice(start, end)) line.kind = type;
  }
  return { lines, blocks };
}

function splitLines(markdown: string): Line[] {
  const lines: Line[] = [];
  for (const { 0: whole, 1: text = "", 2: ending = "", index } of markdown.matchAll(LINE)) {
    checkLineCount(lines.length + 1);
    lines.push({ text, offset: index + whole.length - ending.length - text.length, kind: "prose" });
    if (!ending) break;
  }
  return lines;
}

function blocksOf(tokens: Token[]): Block[] {
  const blocks: Block[] = [];
  let rows: string[][] = [];
  const textAt = (index: number) => tokens[index]?.content ?? "";
  for (const [index, { type, map, level, tag, content }] of tokens.entries()) {
    const [start, end] = map ?? [0, 0];
    // A list and its item are a level each.
    const place = { start, end, depth: Math.floor(level / 2) };
    switch (type) {
      case "heading_open":
        blocks.push({ ...place, type: "heading", level: Number(tag.slice(1)), text: textAt(index + 1) });
        break;
      case "paragraph_open":
        blocks.push({ ...place, type: "paragraph", text: textAt(index + 1) });
        break;
      case "list_item_open":
        blocks.push({
          ...place,
          type: "item",
          text: tokens[index + 2]?.type === "inline" ? textAt(index + 2) : "",
        });
        break;
      case "table_open":
        rows = [];
        blocks.push({ ...place, type: "table", rows });
        break;
      case "tr_open":
        rows.push([]);
        break;
      case "th_open":
      case "td_open":
        rows.at(-1)?.push(textAt(index + 1));
        break;
      case "fence":
        // A closed fence has two lines more than its content.
        blocks.push({ ...place, type: "code", unclosed: end - start === content.split("\n").length });
        break;
      case "code_block":
        blocks.push({ ...place, type: "code", unclosed: false });
        break;
      case "html_block":
        blocks.push({ ...place, type: "comment", unclosed: !content.includes("-->") });
        break;
      case "hr":
        blocks.push({ ...place, type: "rule" });
    }
  }
  return blocks;
}
