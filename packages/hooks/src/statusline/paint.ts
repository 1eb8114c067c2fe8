import { head, type Marks } from "@context-guardian/core/internal";
import { eastAsianWidth } from "get-east-asian-width";

const STYLES = {
  plain: "",
  dim: "2",
  bold: "1",
  red: "31",
  green: "32",
  yellow: "33",
  blue: "34",
  cyan: "36",
  orange: "38;5;208",
  alarm: "5;31",
};

export type Style = keyof typeof STYLES;

export interface Segment {
  text: string;
  style: Style;
  /** What stands for it in a narrow pane. */
  short?: string;
}

export interface Canvas {
  colour: boolean;
  /** In cells. Infinity when it is not known. */
  width: number;
}

const SEPARATOR = " │ ";
/** Each is one cell wide. Knowing so spares most renders the table of widths. */
const OUR_SIGNS = "│█░✓…";

export function wantsColour(env: Record<string, string | undefined>): boolean {
  return !env.NO_COLOR;
}

export function paint(text: string, style: Style, colour: boolean): string {
  return colour && text && STYLES[style] ? `\x1b[${STYLES[style]}m${text}\x1b[0m` : text;
}

/** Under the default thresholds, yellow starts at 63%, orange at 81% and red at 95%. Each moves with its own. */
export function bandOf(
  tokens: number,
  { headsUp, windDown, emergency }: Marks,
): "green" | "yellow" | "orange" | "red" {
  if (tokens >= emergency) return "red";
  if (tokens * 85 >= windDown * 81) return "orange";
  return tokens * 75 >= headsUp * 63 ? "yellow" : "green";
}

/** Marks and joiners count as a cell each, which errs on the safe side and spares a render the load of Intl. */
export function cellsIn(text: string): number {
  let cells = 0;
  for (const character of text) {
    const point = character.codePointAt(0) ?? 0;
    cells += point < 0x80 || OUR_SIGNS.includes(character) ? 1 : eastAsianWidth(point);
  }
  return cells;
}

/** One line that fits. Segments give way from the end of `byImportance`, and the last one left is shortened. */
export function lineOf(segments: Segment[], byImportance: Segment[], { colour, width }: Canvas): string {
  const fits = (some: Segment[]) => cellsIn(some.map(({ text }) => text).join(SEPARATOR)) <= width;
  const kept = [...byImportance];
  while (kept.length > 1 && !fits(kept)) kept.pop();
  return segments
    .filter((segment) => kept.includes(segment))
    .map((segment) =>
      paint(
        fits([segment]) ? segment.text : cut(segment.short ?? segment.text, width),
        segment.style,
        colour,
      ),
    )
    .join(paint(SEPARATOR, "dim", colour));
}

export function padCells(text: string, width: number): string {
  return text + " ".repeat(Math.max(0, width - cellsIn(text)));
}

/** Shortens a text to at most `width` cells, ending it with an ellipsis. */
export function cut(text: string, width: number): string {
  if (cellsIn(text) <= width) return text;
  let start = text;
  while (start && cellsIn(start) >= width) start = head(start, start.length - 1);
  return `${start}…`;
}
