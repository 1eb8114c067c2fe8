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
