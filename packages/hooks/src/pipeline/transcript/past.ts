import { readdirSync } from "node:fs";
import { join } from "../../runtime/path.ts";
import { forEachRow } from "./lines.ts";

/** A host names a session's folder within this many rows, or not at all. */
const MAX_OPENING_ROWS = 50;

/** The files of JSON lines that stand `depth` folders below `folder`. */
export function transcriptsBelow(folder: string, depth: number): string[] {
  let names: string[];
  try {
    names = readdirSync(folder);
  } catch (error) {
    if (/^(?:ENOENT|ENOTDIR)$/.test(`${(error as NodeJS.ErrnoException).code}`)) return [];
    throw error;
  }
  return depth > 0
    ? names.flatMap((name) => transcriptsBelow(join(folder, name), depth - 1))
    : names.filter((name) => name.endsWith(".jsonl")).map((name) => `${folder}/${name}`);
}

/** The first of a transcript's opening rows that fits a schema. */
export function openingRow<Row>(
  path: string,
  schema: { safeParse(row: unknown): { data?: Row } },
): Row | undefined {
  let [found, rows] = [undefined as Row | undefined, 0];
  forEachRow(path, 0, (row) => {
    found = schema.safeParse(row).data;
    return found || ++rows >= MAX_OPENING_ROWS ? "stop" : undefined;
  });
  return found;
}
