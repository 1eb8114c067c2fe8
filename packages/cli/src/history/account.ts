import {
  formatAge,
  formatCount,
  type NoteKind,
  oneLine,
  percentOf,
  plural,
} from "@context-guardian/core/internal";
import { type Canvas, type Climb, cellsIn, cut, type History, paint } from "@context-guardian/hooks/internal";
import { chartOf } from "./chart.ts";

const SHOWN = { contexts: 8, tools: 8 };
const [TOOL_NAME, TOOL_BAR] = [24, 24];
const REQUESTS: NoteKind[] = ["due", "update", "emergency", "again", "lastCall"];

/** A session for the terminal: the chart, what happened in each context, and what took the room. */
export function accountOf({ climbs: all, tools }: History, canvas: Canvas): string {
  const climbs = all.filter(({ steps }) => steps.length);
  const bold = (text: string) => paint(text, "bold", canvas.colour);
  const contexts = climbs.map((climb, i) => [
    `${bold(`Context ${i + 1}`)}  ${factsOf(climb)}`,
    ...storyOf(climb, all[all.indexOf(climb) + 1]).map((line) => `  ${line}`),
  ]);
  const hidden = contexts.length - SHOWN.contexts;
  const sections = [
    [bold(headline(climbs))],
    chartOf(climbs.slice(-SHOWN.contexts), canvas),
    hidden > 0 ? [`${plural(hidden, "earlier context")} not shown`] : [],
    contexts.slice(-SHOWN.contexts).flat(),
    tools.length ? [bold("What took the room (estimated tokens)"), ...toolLines(tools, canvas)] : [],
  ];
  return sections.flatMap((lines) => (lines.length ? lines.join("\n") : [])).join("\n\n");
}

function headline(climbs: Climb[]): string {
  const steps = climbs.flatMap(({ steps }) => steps);
  const [first, last] = [steps[0]?.at, steps.at(-1)?.at];
  const models = [...new Set(climbs.flatMap(({ model }) => (model ? oneLine(model, 40) : [])))];
  const time = first && last ? ` over ${formatAge(last - first)}` : "";
  return [...models, `${plural(steps.length, "step")}${time}`].join(", ");
}

function factsOf({ steps, limit }: Climb): string {
  const peak = steps.reduce((highest, step) => (step.tokens > highest.tokens ? step : highest));
  const percent = Math.min(100, Math.floor(percentOf({ tokens: peak.tokens, limit: limit.tokens })));
  const source =
    limit.source === "host" || limit.source === "config" || limit.source === "statusline"
      ? `from the ${limit.source}`
      : limit.source;
  return `${plural(steps.length, "step")}, up to ${peak.isEstimate ? "an estimated " : ""}${percent}% of ${formatCount(limit.tokens)} tokens (limit ${source})`;
}

function storyOf({ steps, compaction, isReplayed }: Climb, following: Climb | undefined): string[] {
  const stepsWith = (kinds: NoteKind[]) =>
    steps.flatMap(({ notes }, i) => (notes.some((note) => kinds.includes(note)) ? i + 1 : []));
  const [[headsUp], requests, saves] = [stepsWith(["headsUp"]), stepsWith(REQUESTS), stepsWith(["saved"])];
  const [first] = requests;
  const verb = (past: string, participle = past) =>
    isReplayed ? `Would have ${participle}` : past.replace(/^./, (letter) => letter.toUpperCase());
  const more = requests.length > 1 ? `, and ${plural(requests.length - 1, "more time")}` : "";
  const notice = first ? `, ${plural(steps.length - first, "step")} after the first request` : "";
  const lines = [
    headsUp && `${verb("gave", "given")} a heads-up at step ${headsUp}`,
    first && `${verb("asked")} for a handoff at step ${first}${more}`,
    !headsUp && !first && "Nothing to say",
    saves.length && `Handoff saved at ${saves.length > 1 ? "steps" : "step"} ${saves.join(", ")}`,
    compaction &&
      `Compacted by ${compaction.automatic ? "the host" : "the user"}${notice}${following?.restored ? "; the record was restored" : ""}`,
  ];
  return lines.filter((line) => typeof line === "string");
}

function toolLines(tools: History["tools"], { colour, width }: Canvas): string[] {
  const sum = (some: typeof tools, field: "calls" | "tokens") =>
    some.reduce((total, tool) => total + tool[field], 0);
  const rest = tools.slice(SHOWN.tools);
  const others = {
    name: plural(rest.length, "other"),
    calls: sum(rest, "calls"),
    tokens: sum(rest, "tokens"),
  };
  const rows = [...tools.slice(0, SHOWN.tools), ...(rest.length ? [others] : [])].map((tool) => ({
    ...tool,
    name: cut(oneLine(tool.name), TOOL_NAME),
  }));
  const total = Math.max(1, sum(tools, "tokens"));
  const names = Math.max(...rows.map(({ name }) => cellsIn(name)));
  const figures = ({ tokens, calls }: (typeof rows)[0]) =>
    `${`${Math.round((100 * tokens) / total)}%`.padStart(4)}  ${formatCount(tokens).padStart(formatCount(total).length)} in ${plural(calls, "call")}`;
  const widest = Math.max(...rows.map((row) => figures(row).length));
  const room = Math.max(0, Math.min(TOOL_BAR, width - names - widest - 4));
  return rows.map((row) => {
    const bar = "■".repeat(Math.ceil((room * row.tokens) / total)).padEnd(room);
    return `  ${row.name}${" ".repeat(names - cellsIn(row.name))} ${paint(bar, "blue", colour)} ${figures(row)}`;
  });
}
