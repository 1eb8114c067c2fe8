import { blankPosition, inferred, type Position, stated } from "../position.ts";
import { isDone, isOpen, isRunning, statusOf } from "../status.ts";
import { fieldOf, type Outline, statedNextStep, titleOf } from "./outline.ts";
import { brokenTableLines, type Table, tablesOf } from "./tables.ts";

interface WorkItem {
  id: string;
  title: string | undefined;
  status: string | null;
}

/** Reads WORKTRACKER.md: tables of epics, features and bugs, under any headings and in any column order. */
export function readWorktracker(outline: Outline): Position {
  const tables = tablesOf(outline.document);
  const facts = tables.filter(({ columns }) => columns.length === 2).flatMap(({ rows }) => rows);
  const fact = (name: string): string | undefined => facts.find(([key]) => key?.toLowerCase() === name)?.[1];
  const items = itemsOf(tables);
  const status = statusOf(fact("status") ?? fieldOf(outline, "status"));
  const finished = status ? isDone({ status }) : items.length > 0 && items.every(isDone);
  const done = items.filter(isDone).length;
  const total = Number(/^\d{1,9}/.exec(fact("total items") ?? "")?.[0] ?? items.length);

  return {
    ...blankPosition("worktracker"),
    name: titleOf(outline),
    finished,
    status,
    summary: newestHistory(tables),
    progress: total > 0 ? [{ unit: "items", done, total: Math.max(done, total) }] : [],
    nextAction: stated(statedNextStep(outline)) ?? (finished ? null : inferred(impliedStep(items))),
    disagreements: [
      ...(total === items.length
        ? []
        : [`The total says ${total} items, but the tables list ${items.length}.`]),
      ...brokenTableLines(outline.document).map(
        (line) =>
          `The table at line ${line} is left out: its header and its row of dashes have different numbers of cells.`,
      ),
    ],
  };
}

function itemsOf(tables: readonly Table[]): WorkItem[] {
  const items = new Map<string, WorkItem>();
  for (const { heading, columns, rows } of tables) {
    const status = columns.indexOf("status");
    if (status < 0 || /decision|discover|risk|history/.test(heading)) continue;
    const id = Math.max(0, columns.indexOf("id"));
    const title = columns.findIndex((column) => /^(?:title|name|description)$/.test(column));
    for (const row of rows) {
      const key = row[id];
      if (key && !items.has(key))
        items.set(key, { id: key, title: row[title], status: statusOf(row[status]) });
    }
  }
  return [...items.values()];
}

function impliedStep(items: readonly WorkItem[]): string | undefined {
  const open = items.filter(isOpen);
  // An epic only holds other items, so it is named when none of those is listed.
  const concrete = open.filter(({ id }) => !/^epic/i.test(id));
  const candidates = concrete.length > 0 ? concrete : open;
  const item = candidates.find(isRunning) ?? candidates.find(({ status }) => status !== "blocked");
  return item && `${isRunning(item) ? "Continue" : "Start"} ${item.id}${item.title ? `: ${item.title}` : ""}`;
}

function newestHistory(tables: readonly Table[]): string | null {
  const history = tables.find(
    ({ heading, columns }) => /history|log/.test(heading) && columns.includes("date"),
  );
  if (!history) return null;
  const column = history.columns.indexOf("date");
  const [first, last] = [history.rows[0], history.rows.at(-1)];
  const newest = (first?.[column] ?? "") > (last?.[column] ?? "") ? first : last;
  return newest ? `${newest[column]}: ${newest.at(-1)}` : null;
}
