// The events and the report of a run, as text for a person.
import { oneLine, plural } from "@context-guardian/core/internal";
import type { Ending, RunEvent, Summary, TaskReport } from "./events.ts";

const OUTCOMES: Record<Ending["outcome"], string> = {
  done: "Done",
  failed: "Failed",
  blocked: "Blocked",
  noProgress: "No progress",
  maxContexts: "Stopped",
  maxCost: "Stopped",
  interrupted: "Interrupted",
};

/** How many lines of a message, an output or a list of files the printed report shows. The kept one has all. */
const PRINTED_LINES = 8;

export function describeEnding({ outcome, reason }: Ending): string {
  return `${OUTCOMES[outcome]}${reason ? `: ${oneLine(reason, 1200)}` : "."}`;
}

export function describeTotals({ done, left, contexts, cost }: Summary): string {
  return `${plural(done, "task")} done, ${left} left, in ${plural(contexts, "context")}, for $${cost.toFixed(2)}.`;
}

export function describeEvent(event: RunEvent): string {
  switch (event.type) {
    case "task":
      return `${event.resumed ? "Going on with" : "Task"}${atLine(event.line)}: ${oneLine(event.task, 100)}`;
    case "context":
      return `  context ${event.context}  session ${event.session}`;
    case "step": {
      const fill = (event.percent === null ? "?" : `${event.percent}%`).padStart(4);
      const tool = `${oneLine(event.tool, 60)}${event.subagent ? " (subagent)" : ""}`;
      return `  context ${event.context}  ${fill}  $${event.cost.toFixed(2)}  ${tool}`;
    }
    case "ask":
      return `  context ${event.context}  the turn ended with no status; asking once`;
    case "wait":
      return `  waiting ${plural(event.seconds, "second")} (retry ${event.attempt}): ${oneLine(event.reason)}`;
    case "check":
      return `  check ${event.passed ? "passed" : `failed (${event.status})`}`;
    case "taskEnd":
      return [...linesOf(event.message).map((line) => `  | ${line}`), `  ${describeEnding(event)}`].join(
        "\n",
      );
    case "report": {
      const heading = event.path ? `Report, kept in ${oneLine(event.path, 1000)}` : "Report";
      return `\n${heading}\n\n${describeReport(event.tasks, PRINTED_LINES) || "No task was started."}\n`;
    }
    case "end":
      return `${describeTotals(event)}${event.left ? "\nThe same command goes on from here." : ""}`;
  }
}

export function describeReport(tasks: TaskReport[], maxLines: number): string {
  return tasks.map((task) => describeTask(task, maxLines)).join("\n\n");
}

function describeTask(task: TaskReport, maxLines: number): string {
  const { outcome, reason, check, denied, filesEdited, contexts, cost, sessions } = task;
  const leftOut = (lines: string[]) => (lines.length > maxLines ? [`… ${lines.length - maxLines} more`] : []);
  const lastOf = (lines: string[]) => [...leftOut(lines), ...lines.slice(-maxLines)];
  const files = filesEdited.map((file) => oneLine(file, 500));
  const fields: Array<[label: string, lines: string[]]> = [
    ["Why", reason ? [oneLine(reason, 1200)] : []],
    ["Denied", denied.map(({ tool, input }) => `${oneLine(tool)}: ${input}`)],
    ["Check", [describeCheck(check), ...(check?.passed === false ? lastOf(linesOf(check.output)) : [])]],
    ["Edited", files.length ? [...files.slice(0, maxLines), ...leftOut(files)] : ["no file"]],
    [
      "Used",
      [
        `${plural(contexts, "context")}, $${cost.toFixed(2)}${contexts ? `, session ${sessions.at(-1)}` : ""}`,
      ],
    ],
    ["Said", lastOf(linesOf(task.message))],
  ];
  const warning = denied.length ? `, ${plural(denied.length, "call")} denied` : "";
  return [
    `${OUTCOMES[outcome]}${warning}${atLine(task.line)}: ${task.title}`,
    ...fields.flatMap(([label, lines]) =>
      lines.map((line, index) => `  ${(index ? "" : label).padEnd(8)}${line}`),
    ),
  ].join("\n");
}

function describeCheck(check: TaskReport["check"]): string {
  if (!check) return "not run";
  const { passed, attempts, status } = check;
  const command = oneLine(check.command);
  if (!passed) return `failed ${plural(attempts, "time")} (${status}): ${command}`;
  return `passed${attempts > 1 ? ` after ${plural(attempts - 1, "failure")}` : ""}: ${command}`;
}

function atLine(line: number | null): string {
  return line ? ` (line ${line})` : "";
}

function linesOf(text: string | null): string[] {
  return (text ?? "").split("\n").flatMap((line) => oneLine(line, 2000) || []);
}
