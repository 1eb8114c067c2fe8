import { proseOf } from "@context-guardian/core/internal";

export interface Table {
  /** The start of the nearest heading above, in lower case. */
  heading: string;
  /** In lower case. */
  columns: string[];
  rows: string[][];
}

/** The pipe tables of a document, with links and emphasis reduced to their text. */
export function tablesOf(markdown: string): Table[] {
  const tables: Table[] = [];
  let heading = "";
  let table: Table | undefined;
  let previous = "";
  for (const line of proseOf(markdown)) {
    if (line.startsWith("#")) heading = line.slice(0, 200).toLowerCase();
    if (!line.includes("|")) {
      table = undefined;
    } else if (table) {
      table.rows.push(cellsOf(line));
    } else if (line.includes("-") && !/[^\s|:-]/.test(line)) {
      table = { heading, columns: cellsOf(previous.toLowerCase()), rows: [] };
      tables.push(table);
    }
    previous = line;
  }
  return tables;
}

function cellsOf(line: string): string[] {
  return line
    .trim()
    .replace(/^\||\|$/g, "")
    .split(/(?<!\\)\|/)
    .map((cell) =>
      cell
        .replace(/\[([^[\]]*)\]\([^()[]*\)/g, "$1")
        .replace(/\*\*|`/g, "")
        .trim(),
    );
}
