import { plural } from "@context-guardian/core/internal";
import { type Canvas, type Overview, paint, type TaskRow } from "@context-guardian/hooks/internal";
import stringWidth from "string-width";
import { fit, wrap } from "./cells.ts";
import { COLUMNS, type ColumnName, DROP_ORDER, formatCost, MINOR_COLUMNS } from "./columns.ts";

const GAP = "  ";
/** Texts are shortened to these widths before a column is dropped. */
const NARROWEST = { TASK: 14, WORKTREE: 8 };
const COMFORTABLE_TASK = 28;
const INDENT = "  └ ";

/** The lines of the table, none wider than the canvas. With a `height`, the last rows give way to keep within it. */
export function tableOf(
  { rows, hasOlder }: Overview,
  canvas: Canvas,
  height = Infinity,
  now: number = Date.now(),
): string[] {
  const { colour, width } = canvas;
  const widths = [...columnWidths(rows, width, now)];
  const line = (cell: (name: ColumnName, width: number) => string) =>
    widths
      .map(([name, cells]) => cell(name, cells))
      .join(GAP)
      .trimEnd();
  const heading = line((name, cells) => fit(name, cells, COLUMNS[name].align));
  const body = rows.flatMap((row) => [
    line((name, cells) => {
      const { text, style, align } = COLUMNS[name];
      return paint(fit(text(row, now), cells, align), style?.(row) ?? "plain", colour);
    }),
    ...reasonLines(row, canvas),
  ]);
  const footer = wrap(`${totalsOf(rows)}${hasOlder ? " Use --limit to see older ones." : ""}`, width);
  const room = Math.max(1, height - footer.length - 2);
  const shown = body.length > room ? [...body.slice(0, room - 1), "…"] : body;
  return [paint(heading, "bold", colour), ...shown, "", ...footer];
}

/** The columns that fit, from left to right, with the width of each. */
function columnWidths(rows: TaskRow[], available: number, now: number): Map<ColumnName, number> {
  const widths = new Map<ColumnName, number>();
  for (const name of Object.keys(COLUMNS) as ColumnName[]) {
    const { text, widest = Infinity } = COLUMNS[name];
    const longest = rows.reduce((most, row) => Math.max(most, stringWidth(text(row, now))), name.length);
    widths.set(name, Math.min(longest, widest));
  }
  if (new Set(rows.map(({ host }) => host)).size < 2) widths.delete("HOST");

  const excess = () =>
    [...widths.values()].reduce((sum, cells) => sum + cells + GAP.length, -GAP.length) - available;
  const slack = (name: keyof typeof NARROWEST) => Math.max(0, (widths.get(name) ?? 0) - NARROWEST[name]);
  const spare = Math.max(0, (widths.get("TASK") ?? 0) - COMFORTABLE_TASK);
  for (const name of MINOR_COLUMNS) if (excess() > spare) widths.delete(name);
  for (const name of DROP_ORDER) if (excess() > slack("TASK") + slack("WORKTREE")) widths.delete(name);
  while (excess() > 0 && (widths.get("TASK") ?? 0) > 1) {
    const name = slack("WORKTREE") > slack("TASK") ? "WORKTREE" : "TASK";
    widths.set(name, (widths.get(name) ?? 0) - 1);
  }
  return widths;
}

function reasonLines({ question, reason }: TaskRow, { colour, width }: Canvas): string[] {
  const text = question ?? reason;
  if (!text) return [];
  return wrap(text, width - INDENT.length).map(
    (part, i) => (i ? " ".repeat(INDENT.length) : INDENT) + paint(part, question ? "orange" : "dim", colour),
  );
}

function totalsOf(rows: TaskRow[]): string {
  const states = [...new Set(rows.map(({ state }) => state))];
  const counts = states.map((state) => `${rows.filter((row) => row.state === state).length} ${state}`);
  const costs = rows.flatMap(({ cost }) => cost ?? []);
  const total = formatCost(costs.reduce((sum, cost) => sum + cost, 0));
  const cost = costs.length === rows.length ? ` Cost: ${total}.` : ` Cost, where known: ${total}.`;
  return `${plural(rows.length, "task")}: ${counts.join(", ")}.${costs.length ? cost : ""}`;
}
