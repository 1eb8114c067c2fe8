import { type MarkdownDocument, plainText } from "@context-guardian/core/internal";
import { enforceLimit } from "../limits.ts";

export interface Table {
  /** The start of the nearest heading above, in lower case. */
  heading: string;
  /** In lower case. */
  columns: string[];
  rows: string[][];
}

/** The tables of a document, with links and emphasis reduced to their text. */
export function tablesOf({ blocks, lines }: MarkdownDocument): Table[] {
  let heading = "";
  let characters = 0;
  return blocks.flatMap((block) => {
    if (block.type === "heading") heading = block.text.slice(0, 200).toLowerCase();
    if (block.type !== "table") return [];
    for (const cell of block.rows.flat()) characters += cell.length;
    enforceLimit("characters in tables", characters);
    const [header = [], ...body] = block.rows.map((row) => row.map(plainText));
    // Markdown takes a remark directly below a table for one more row.
    const rows = body.filter((_, index) => lines[block.start + 2 + index]?.text.includes("|"));
    return { heading, columns: header.map((cell) => cell.toLowerCase()), rows };
  });
}

/** The numbers of the lines that underline a header of another width, which Markdown does not read as a table. */
export function brokenTableLines({ blocks, lines }: MarkdownDocument): number[] {
  const isUnderline = (text: string) => text.includes("|") && text.includes("-") && !/[^\s|:-]/.test(text);
  return blocks.flatMap(({ type, start, end }) => {
    const index =
      type === "paragraph" ? lines.slice(start, end).findIndex(({ text }) => isUnderline(text)) : -1;
    return index > 0 ? start + index + 1 : [];
  });
}
