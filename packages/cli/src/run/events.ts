import { oneLine, plural } from "@context-guardian/core/internal";

/** How a task or a whole run can end, with the exit status for each. */
export const EXIT_STATUS = {
  done: 0,
  failed: 1,
  blocked: 2,
  noProgress: 3,
  maxContexts: 4,
  maxCost: 4,
  interrupted: 130,
} as const;

export interface Ending {
  outcome: keyof typeof EXIT_STATUS;
  reason: string | null;
}

export interface Totals {
  contexts: number;
  /** In US dollars. The host reports it only as each of its processes ends. */
  cost: number;
}

export type Summary = Ending & Totals & { done: number; left: number };

/** What `run --json` prints, a line each. */
export type RunEvent =
  | { type: "task"; task: string; line: number | null; resumed: boolean }
  | { type: "context"; context: number; session: string }
  | { type: "step"; context: number; percent: number | null; tool: string; subagent: boolean; cost: number }
  | { type: "ask"; context: number }
  | { type: "wait"; seconds: number; attempt: number; reason: string }
  | ({ type: "taskEnd"; task: string; line: number | null; message: string | null } & Ending)
  | ({ type: "end" } & Summary);

export function printEvent(event: RunEvent, json: boolean): void {
  // JSON escapes the C0 controls, but not the others that a terminal acts on.
  const escaped = (char: string) => `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`;
  if (json)
    console.log(
      JSON.stringify({ version: 1, at: new Date().toISOString(), ...event }).replace(
        /[\p{Cc}\p{Bidi_C}]/gu,
        escaped,
      ),
    );
  else console.log(describe(event));
}

const WORDS: Record<Ending["outcome"], string> = {
  done: "Done",
  failed: "Failed",
  blocked: "Blocked",
  noProgress: "No progress",
  maxContexts: "Stopped",
  maxCost: "Stopped",
  interrupted: "Interrupted",
};

export function describeEnding({ outcome, reason }: Ending): string {
  return `${WORDS[outcome]}${reason ? `: ${oneLine(reason, 1200)}` : "."}`;
}

function describe(event: RunEvent): string {
  switch (event.type) {
    case "task":
      return `${event.resumed ? "Going on with" : "Task"}${event.line ? ` (line ${event.line})` : ""}: ${oneLine(event.task, 100)}`;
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
    case "taskEnd": {
      const message = (event.message ?? "").split("\n").map((line) => oneLine(line, 2000));
      return [...message.flatMap((line) => (line ? `  | ${line}` : [])), `  ${describeEnding(event)}`].join(
        "\n",
      );
    }
    case "end": {
      const next = event.left ? "\nThe same command goes on from here." : "";
      return `${plural(event.done, "task")} done, ${event.left} left, in ${plural(event.contexts, "context")}, for $${event.cost.toFixed(2)}.${next}`;
    }
  }
}
