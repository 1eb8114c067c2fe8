import stringWidth from "string-width";
import wrapAnsi from "wrap-ansi";

// Widths are in terminal cells, of which a character may take none, one or two.

export function wrap(text: string, width: number): string[] {
  return width === Infinity ? [text] : wrapAnsi(text, Math.max(2, width), { hard: true }).split("\n");
}

/** Pads a text to exactly this width, or cuts it with an ellipsis. */
export function fit(text: string, width: number, align: "left" | "right" = "left"): string {
  const shown = stringWidth(text) <= width ? text : `${startOf(text, width - 1)}…`;
  const padding = " ".repeat(Math.max(0, width - stringWidth(shown)));
  return align === "left" ? shown + padding : padding + shown;
}

function startOf(text: string, width: number): string {
  let start = "";
  for (const { segment } of new Intl.Segmenter().segment(text)) {
    if (stringWidth(start + segment) > width) break;
    start += segment;
  }
  return start;
}
