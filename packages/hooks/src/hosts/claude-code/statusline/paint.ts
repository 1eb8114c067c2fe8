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
  match: "1;33",
};

export type Style = keyof typeof STYLES;

export interface Segment {
  text: string;
  style: Style;
  /** A shorter text, for a narrow pane. */
  short?: string;
}

/** What the terminal can show. */
export interface Canvas {
  colour: boolean;
  /** In cells. Infinity when it is not known. */
  width: number;
}

const SEPARATOR = " │ ";
/** The signs that we draw. Each is one cell wide, so most renders need no look-up. */
const NARROW_SIGNS = "│█░✓…";

export function wantsColour(env: Record<string, string | undefined>): boolean {
  return !env.NO_COLOR;
}

export function paint(text: string, style: Style, colour: boolean): string {
  return colour && text && STYLES[style] ? `\x1b[${STYLES[style]}m${text}\x1b[0m` : text;
}

/** Under the default thresholds, yellow starts at 63%, orange at 81% and red at 95%. Other thresholds move them in proportion. */
export function bandOf(
  tokens: number,
  { headsUp, windDown, emergency }: Marks,
): "green" | "yellow" | "orange" | "red" {
  if (tokens >= emergency) return "red";
  if (tokens * 85 >= windDown * 81) return "orange";
  return tokens * 75 >= headsUp * 63 ? "yellow" : "green";
}

/** A text's width. Combining marks count as a cell each: that is never too narrow, and avoids loading Intl. */
export function cellsIn(text: string): number {
  let cells = 0;
  for (const character of text) {
    const point = character.codePointAt(0) ?? 0;
    cells += point < 0x80 || NARROW_SIGNS.includes(character) ? 1 : eastAsianWidth(point);
  }
  return cells;
}

/** One line that fits. Segments are dropped from the end of `byImportance`, and the last one left is shortened. */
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
