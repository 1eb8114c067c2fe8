// The events and the report of a run, as text for a person.
import { oneLine, plural } from "@context-guardian/core/internal";
import type {
  Ending,
  FileChange,
  GitResult,
  HostShare,
  NoteKind,
  QueueNote,
  RunEvent,
  Summary,
  TaskReport,
} from "./events.ts";
import { titleOfHost } from "./hosts.ts";

const OUTCOMES: Record<Ending["outcome"], string> = {
  done: "Done",
  failed: "Failed",
  blocked: "Blocked",
  noProgress: "No progress",
  maxContexts: "Stopped",
  maxCost: "Stopped",
  interrupted: "Interrupted",
};

const NOTES: Record<NoteKind, (during: string) => string> = {
  tickPutBack: (during) =>
    `lost its tick${during}, so the tick was put back. If git took it, see that the item's work is still there.`,
  tickRemoved: () => "was ticked by another item's agent, so the tick was removed.",
  tickedNotRun: (during) => `was ticked but never run. The tick appeared${during}.`,
  tickedNotDone: (during) => `was ticked${during}, but no run has finished it.`,
  removed: (during) => `left the file${during}, and is not done.`,
  addedTooLate: () => "was added by a chain of added items, and is left for the next run.",
  filePutBack: () => "was at work when the queue file was deleted or reverted, so the file was put back.",
  recovered: () => "was left in the working tree by a run that was killed.",
};

/** How many lines of a message, an output or a list of files the printed report shows. The kept one has all. */
const PRINTED_LINES = 8;

export function describeEnding({ outcome, reason }: Ending): string {
  return `${OUTCOMES[outcome]}${reason ? `: ${oneLine(reason, 1200)}` : "."}`;
}

export function describeTotals({ done, left, contexts, cost, costIsPartial }: Summary): string {
  const unknown = "a cost that the host does not report";
  const price =
    cost === null ? `at ${unknown}` : `for $${cost.toFixed(2)}${costIsPartial ? ` and ${unknown}` : ""}`;
  return `${plural(done, "task")} done, ${left} left, in ${plural(contexts, "context")}, ${price}.`;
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
      return `  context ${event.context}  ${fill}  ${event.cost === null ? "" : `$${event.cost.toFixed(2)}  `}${tool}`;
    }
    case "fallback":
      return `  ${titleOfHost(event.from)} is at its usage limit; going on in ${titleOfHost(event.to)}`;
    case "background":
      return `  context ${event.context}  ${event.stopped ? "stopping" : "waiting for"} background work: ${oneLine(event.tasks.join(", "))}`;
    case "checkBefore":
      return `  check ${event.passed ? "passed" : `failed (${event.status})`} before any new work`;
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
      return `\n${heading}\n\n${describeReport(event, PRINTED_LINES) || "No task was started."}\n`;
    }
    case "end":
      return `${describeTotals(event)}${event.left ? "\nThe same command goes on from here." : ""}`;
  }
}

export function describeReport(
  { tasks, notes }: { tasks: TaskReport[]; notes: QueueNote[] },
  maxLines: number,
): string {
  return [
    ...tasks.map((task) => describeTask(task, maxLines)),
    ...notes.map((note) => withFields(describeNote(note), gitFields(note, maxLines))),
  ].join("\n\n");
}

export function describeNote({ kind, title, line, during }: QueueNote): string {
  const when = during === null ? "" : ` during "${oneLine(during, 80)}"`;
  return `"${oneLine(title, 80)}"${line ? ` on line ${line}` : ""} ${NOTES[kind](when)}`;
}

type Field = [label: string, lines: string[]];

function describeTask(task: TaskReport, maxLines: number): string {
  const { outcome, reason, check, denied, filesEdited, hosts, commit, branch } = task;
  const files = filesEdited.map((file) => oneLine(file, 500));
  const warning = denied.length ? `, ${plural(denied.length, "call")} denied` : "";
  return withFields(`${OUTCOMES[outcome]}${warning}${atLine(task.line)}: ${task.title}`, [
    ["Why", reason ? [oneLine(reason, 1200)] : []],
    ["Denied", denied.map(({ tool, input }) => `${oneLine(tool)}: ${input}`)],
    ["Check", describeCheck(check, maxLines)],
    ...gitFields(task, maxLines),
    ["Edited", commit || branch ? [] : firstOf(files.length ? files : ["no file"], maxLines)],
    ["Used", hosts.flatMap((share) => describeShare(share, hosts.length > 1, maxLines))],
    ["Said", lastOf(linesOf(task.message), maxLines)],
  ]);
}

function withFields(heading: string, fields: Field[]): string {
  const rows = fields.flatMap(([label, lines]) =>
    lines.map((line, index) => `  ${(index ? "" : label).padEnd(8)}${line}`),
  );
  return [heading, ...rows].join("\n");
}

function gitFields({ commit, branch }: Partial<GitResult>, maxLines: number): Field[] {
  const own = commit?.agentCommits.map(shortId).join(", ");
  const after = own ? `, after the agent's own ${own}` : "";
  return [
    ["Commit", commit ? describeChanges(`${shortId(commit.id)}${after}`, commit.changes, maxLines) : []],
    ["Branch", branch ? describeChanges(oneLine(branch.name), branch.changes, maxLines) : []],
  ];
}

function shortId(commit: string): string {
  return commit.slice(0, 8);
}

function describeChanges(where: string, changes: FileChange[], maxLines: number): string[] {
  const sum = (count: "added" | "removed") =>
    changes.reduce((total, change) => total + (change[count] ?? 0), 0);
  const files = changes.map(
    ({ path, added, removed }) =>
      `${oneLine(path, 500)}  ${added === null ? "binary" : `+${added} -${removed}`}`,
  );
  return [
    `${where}: ${plural(changes.length, "file")}, +${sum("added")} -${sum("removed")}`,
    ...firstOf(files, maxLines),
  ];
}

function describeShare(share: HostShare, withFiles: boolean, maxLines: number): string[] {
  const { host, sessions, cost, filesEdited, metUsageLimit } = share;
  const price = cost === null ? "no cost reported" : `$${cost.toFixed(2)}`;
  const until = metUsageLimit ? ", until its usage limit" : "";
  const files = firstOf(
    filesEdited.map((file) => oneLine(file, 500)),
    maxLines,
  ).join(", ");
  return [
    `${titleOfHost(host)}${until}: ${plural(sessions.length, "context")}, ${price}, session ${sessions.at(-1)}`,
    ...(withFiles ? [`  edited ${files || "no file"}`] : []),
  ];
}

function describeCheck(check: TaskReport["check"], maxLines: number): string[] {
  if (!check) return ["not run"];
  const { passed, attempts, status, failures = [], failedBefore } = check;
  const command = oneLine(check.command);
  if (passed) return [`passed${attempts > 1 ? ` after ${plural(attempts - 1, "failure")}` : ""}: ${command}`];
  return [
    `failed ${plural(attempts, "time")} (${status})${failedBefore ? ", and before the task too" : ""}: ${command}`,
    ...(failures.length ? firstOf(failures, maxLines) : lastOf(linesOf(check.output), maxLines)),
  ];
}

function firstOf(lines: string[], most: number): string[] {
  return [...lines.slice(0, most), ...leftOut(lines, most)];
}

function lastOf(lines: string[], most: number): string[] {
  return [...leftOut(lines, most), ...lines.slice(-most)];
}

function leftOut(lines: string[], most: number): string[] {
  return lines.length > most ? [`… ${lines.length - most} more`] : [];
}

function atLine(line: number | null): string {
  return line ? ` (line ${line})` : "";
}

function linesOf(text: string | null): string[] {
  return (text ?? "").split("\n").flatMap((line) => oneLine(line, 2000) || []);
}
