import {
  describeAuthor,
  describeTask,
  formatDate,
  markMatches,
  parseQuery,
  printable,
  type Quotation,
  quotedText,
  type RecallAnswer,
  remarksOn,
} from "@context-guardian/core/internal";
import { type Canvas, paint } from "@context-guardian/hooks/internal";
import wrapAnsi from "wrap-ansi";

/** It starts every quoted line, so that none can pass for a label. */
const MARGIN = "│ ";

/** An answer for a person in a terminal. */
export function showAnswer(
  { text, results, notes, page, pages }: RecallAnswer,
  words: string,
  canvas: Canvas,
): string {
  if (!results.length) return printable(text).replace(/^.*?Recall: (.)/, (_, first) => first.toUpperCase());
  const { colour, width } = canvas;
  const query = parseQuery(words);
  const blocks = results.map((result) => {
    const plain = printable(quotedText(result)).replaceAll("\t", "    ");
    const marked = markMatches(plain, query, (word) => paint(word, "match", colour));
    const lines = wrapAnsi(marked, Math.max(1, width - MARGIN.length), { hard: true, trim: false }).split(
      "\n",
    );
    return [labelOf(result, colour), ...lines.map((line) => paint(MARGIN, "dim", colour) + line)].join("\n");
  });
  const ending = [...(pages > 1 ? [`Page ${page} of ${pages}.`] : []), ...notes];
  return [...blocks, paint(printable(ending.join("\n")), "dim", colour)].join("\n\n").trimEnd();
}

function labelOf(result: Quotation, colour: boolean): string {
  const { at, id, task, context } = result;
  const details = [id, task ? describeTask(task) : `context ${context}`, ...remarksOn(result)];
  return [
    at > 0 && paint(`${formatDate(at)} ${new Date(at).toTimeString().slice(0, 5)}`, "cyan", colour),
    paint(describeAuthor(result), "bold", colour),
    paint(printable(details.join(", ")), "dim", colour),
  ]
    .filter(Boolean)
    .join("  ");
}
