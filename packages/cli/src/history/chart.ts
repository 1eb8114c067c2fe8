import { type Marks, type NoteKind, percentOf } from "@context-guardian/core/internal";
import {
  bandOf,
  type Canvas,
  type PastContext,
  paint,
  type Step,
  type Style,
} from "@context-guardian/hooks/internal";

type Point = { step: Step; context: PastContext; isLast: boolean };
/** A column may hold many steps, and a step may cover several columns. Its signs go in the one where it ends. */
type Column = { covered: Point[]; ending: Point[] };
type Cell = [text: string, style: Style];

const ROWS = 10;
const EIGHTHS = " ▁▂▃▄▅▆▇█";
const WIDEST_STEP = 4;
/** Cells for the axis on the left and the thresholds' names on the right. */
const [AXIS, NAMES] = [6, 15];

const LEVELS: Array<[keyof Marks, Style]> = [
  ["emergency", "red"],
  ["windDown", "orange"],
  ["headsUp", "yellow"],
];

/** Where several fall in one column, the first is shown. */
const SIGNS: Array<[NoteKind[], Cell, meaning: string]> = [
  [["saved"], ["✓", "green"], "saved"],
  [["emergency"], ["‼", "red"], "emergency"],
  [["due", "update", "lastCall"], ["!", "orange"], "due"],
  [["headsUp"], ["i", "yellow"], "heads-up"],
  [["again"], ["·", "orange"], "reminder"],
];
const COMPACTION: Cell = ["▼", "cyan"];
const FRESH_CONTEXT: Cell = ["▽", "cyan"];
const THRESHOLD: Cell = ["┄", "dim"];
const BLANK: Cell = [" ", "plain"];

/** The fill at each step, with resets above it and our notes below. */
export function chartOf(contexts: PastContext[], { colour, width }: Canvas): string[] {
  const columns = columnsOf(contexts, Math.max(ROWS, width - AXIS - NAMES));
  const line = (axis: string, cells: Cell[]) =>
    paint(axis.padStart(AXIS), "dim", colour) +
    cells.map(([text, style]) => paint(text, style, colour)).join("");
  const { marks, limit } = contexts.at(-1) as PastContext;
  const percentAt = (level: keyof Marks) => percentOf({ tokens: marks[level], limit: limit.tokens });

  const rows = Array.from({ length: ROWS }, (_, row) => {
    const [level, style = "dim"] =
      LEVELS.find(([each]) => Math.ceil((percentAt(each) * ROWS) / 100 - 0.01) === row + 1) ?? [];
    const cells = columns.map((column) => barCell(column, row) ?? (level ? THRESHOLD : BLANK));
    return line("│", [...cells, [level ? ` ${Math.floor(percentAt(level))}% ${level}` : "", style]]);
  });
  const ends = columns.map(resetSignOf);
  const signs = columns.map(signOf);
  const legend = [
    ...SIGNS.map(([, cell, meaning]) => ({ cell, meaning })).reverse(),
    { cell: COMPACTION, meaning: "compaction" },
    { cell: FRESH_CONTEXT, meaning: "fresh context" },
  ]
    .filter(({ cell }) => signs.includes(cell) || ends.includes(cell))
    .flatMap(({ cell, meaning }): Cell[] => [cell, [` ${meaning}  `, "dim"]]);

  return [
    line("100% ╷", ends),
    ...rows.reverse(),
    line("0% └", [["─".repeat(columns.length), "dim"]]),
    ...(signs.some((sign) => sign !== BLANK) ? [line("", signs)] : []),
    ...(legend.length ? [line("", legend)] : []),
  ].map((text) => text.trimEnd());
}

function columnsOf(contexts: PastContext[], room: number): Column[] {
  const points = contexts.flatMap((context) =>
    context.steps.map((step, i) => ({
      step,
      context,
      isLast: i === context.steps.length - 1,
    })),
  );
  const count = Math.min(room, points.length * WIDEST_STEP);
  const edge = (i: number) => Math.floor((i * points.length) / count);
  return Array.from({ length: count }, (_, i) => ({
    covered: points.slice(edge(i), Math.max(edge(i + 1), edge(i) + 1)),
    ending: points.slice(edge(i), edge(i + 1)),
  }));
}

/** The part of a column's highest step that lies in this row. */
function barCell(column: Column, row: number): Cell | undefined {
  const share = ({ step, context }: Point) => step.tokens / context.limit.tokens;
  const peak = column.covered.reduce((highest, point) => (share(point) > share(highest) ? point : highest));
  const eighths = Math.max(1, Math.round(share(peak) * ROWS * 8)) - row * 8;
  if (eighths <= 0) return undefined;
  return [EIGHTHS.charAt(Math.min(8, eighths)), bandOf(peak.step.tokens, peak.context.marks)];
}

function resetSignOf(column: Column): Cell {
  const ending = column.ending.findLast(({ isLast, context }) => isLast && context.ending)?.context.ending;
  if (!ending) return BLANK;
  return ending.cause === "compaction" || ending.cause === "instant" ? COMPACTION : FRESH_CONTEXT;
}

function signOf(column: Column): Cell {
  const notes = column.ending.flatMap(({ step }) => step.notes);
  return SIGNS.find(([kinds]) => kinds.some((kind) => notes.includes(kind)))?.[1] ?? BLANK;
}
