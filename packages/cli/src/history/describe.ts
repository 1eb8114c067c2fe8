import { formatAge, formatCount, oneLine, percentOf, plural } from "@context-guardian/core/internal";
import { type Canvas, type History, type PastContext, paint } from "@context-guardian/hooks/internal";
import { chartOf } from "./chart.ts";
import { eventLines } from "./events.ts";
import { roomLines } from "./room.ts";

/** The chart has room for this many. The text covers them all. */
const CHARTED_CONTEXTS = 8;

/** A task's history for the terminal: the chart, what happened in each context, and what took the room. */
export function describeHistory(
  { contexts: all, room, missingSessions, unreadable }: History,
  canvas: Canvas,
): string {
  const contexts = all.filter(({ steps }) => steps.length);
  const bold = (text: string) => paint(text, "bold", canvas.colour);
  const details = contexts.flatMap((context, i) => [
    `${bold(`Context ${i + 1}`)}  ${sizeOf(context)}`,
    ...eventLines(context, all[all.indexOf(context) + 1]).map((line) => `  ${line}`),
  ]);
  const remarks = [
    contexts.length > CHARTED_CONTEXTS && `The chart shows the last ${CHARTED_CONTEXTS} contexts.`,
    missingSessions > 0 && `Left out: ${plural(missingSessions, "session")} that the host no longer has.`,
    !!unreadable && `Not understood, and left out: ${oneLine(unreadable)}.`,
  ].filter((remark) => remark !== false);
  const sections = [
    [bold(headline(contexts))],
    chartOf(contexts.slice(-CHARTED_CONTEXTS), canvas),
    remarks,
    details,
    room.length ? [bold("What took the room (estimated tokens)"), ...roomLines(room, canvas)] : [],
  ];
  return sections.flatMap((lines) => (lines.length ? lines.join("\n") : [])).join("\n\n");
}

function headline(contexts: PastContext[]): string {
  const steps = contexts.flatMap(({ steps }) => steps);
  const [first, last] = [steps[0]?.at, steps.at(-1)?.at];
  const models = [...new Set(contexts.flatMap(({ model }) => (model ? oneLine(model, 40) : [])))];
  const time = first && last ? ` over ${formatAge(last - first)}` : "";
  return [...models, `${plural(steps.length, "step")}${time}`].join(", ");
}

function sizeOf({ steps, limit }: PastContext): string {
  const peak = steps.reduce((highest, step) => (step.tokens > highest.tokens ? step : highest));
  const percent = Math.min(100, Math.floor(percentOf({ tokens: peak.tokens, limit: limit.tokens })));
  const source =
    limit.source === "host" || limit.source === "config" || limit.source === "statusline"
      ? `from the ${limit.source}`
      : limit.source;
  return `${plural(steps.length, "step")}, up to ${peak.isEstimate ? "an estimated " : ""}${percent}% of ${formatCount(limit.tokens)} tokens (limit ${source})`;
}
