import type { Gate, Phase, Position } from "./position.ts";

const LONGEST_SUMMARY = 400;
const LONGEST_LIST = 20;

/** Plain text for an agent or a person. It may be cut at its end, so what matters most comes first. */
export function describePosition(position: Position): string {
  const { name, kind, pattern, status, finished, phase, nextAction, agents, branches, summary } = position;
  const traits = [pattern, status].filter(Boolean).join(", ");
  const action = nextAction?.text ?? (finished ? "none; the workflow is finished." : "the file names none.");
  const otherGates = position.gates.filter(({ id }) => id !== position.gate?.id);
  const lines: [label: string, value: string | null | undefined][] = [
    ["Workflow", `${shorten(name ?? kind)}${traits && ` (${traits})`}`],
    ["Phase", phase && describePhase(phase)],
    [nextAction?.source === "inferred" ? "Next action (inferred)" : "Next action", action],
    ["Finished", finished && nextAction ? "yes, although the file still names a next action." : null],
    ["Gate", position.gate && describeGate(position.gate)],
    ["Agents running", list(agents.running)],
    ["Agents next", list(agents.next)],
    ["Branches done", branches && (list(branches.done) || "none")],
    ["Branches remaining", branches && (list(branches.remaining) || "none")],
    ["Barrier waiting", position.barrier],
    ["Done", list(position.progress.map(({ unit, done, total }) => `${done} of ${total} ${unit}`))],
    ["State", summary && shorten(summary)],
    ["Updated", position.updatedAt],
    ["Files to read", bullets(position.filesToRead)],
    [position.gate ? "Other gates" : "Gates", bullets(otherGates.map(describeGate))],
    ["Disagreements", bullets(position.disagreements)],
  ];
  return lines
    .flatMap(([label, value]) => (value ? [`${label}:${value.startsWith("\n") ? "" : " "}${value}`] : []))
    .join("\n")
    .replace(/[^\P{Cc}\n\t]/gu, "");
}

export function describePhase({ id, total, name, status }: Phase): string {
  return `${id}${total ? ` of ${total}` : ""}${name ? ` (${name})` : ""}${status ? `, ${status}` : ""}`;
}

export function describeGate({ id, status, iteration, maxIterations, scores }: Gate): string {
  const round = `iteration ${iteration}${maxIterations ? ` of ${maxIterations}` : ""}`;
  return [id, status, round, scores.length > 0 && `scores ${scores.join(" → ")}`].filter(Boolean).join(", ");
}

function shorten(text: string): string {
  const line = text.replace(/\s+/g, " ");
  return line.length > LONGEST_SUMMARY ? `${line.slice(0, LONGEST_SUMMARY)}…` : line;
}

function capped(items: readonly string[]): readonly string[] {
  const rest = items.length - LONGEST_LIST;
  return rest > 0 ? [...items.slice(0, LONGEST_LIST), `and ${rest} more`] : items;
}

function list(items: readonly string[]): string {
  return capped(items).join(", ");
}

function bullets(items: readonly string[]): string {
  return capped(items)
    .map((item) => `\n- ${item}`)
    .join("");
}
