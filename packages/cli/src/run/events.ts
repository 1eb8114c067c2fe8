import type { TaskOutcome } from "@context-guardian/hooks/internal";
import type { CheckResult } from "./check.ts";

/** How a task or a whole run can end, with the exit status for each. */
export const EXIT_STATUS: Record<TaskOutcome, number> = {
  done: 0,
  failed: 1,
  blocked: 2,
  noProgress: 3,
  maxContexts: 4,
  maxCost: 4,
  interrupted: 130,
};

export interface Ending {
  outcome: TaskOutcome;
  reason: string | null;
}

export interface Totals {
  contexts: number;
  /** In US dollars, as of the last turn that ended. It leaves out hosts that report none, and is null if all do. */
  cost: number | null;
}

/** How many tasks this run has finished, and how many are still open. */
export interface Tally {
  done: number;
  left: number;
}

/** `costIsPartial` is set if some of the work was done by a host that reports no cost. */
export type Summary = Ending & Totals & Tally & { costIsPartial: boolean };

/** The counts are of lines, and null for a binary file. */
export interface FileChange {
  path: string;
  added: number | null;
  removed: number | null;
}

/** Where --commit has put a task's changes. */
export interface GitResult {
  /** `changes` include those of the commits that the agent made itself. */
  commit: { id: string; agentCommits: string[]; changes: FileChange[] } | null;
  branch: { name: string; changes: FileChange[] } | null;
}

/** What one host did on a task, in contexts that followed each other. */
export interface HostShare {
  host: string;
  sessions: string[];
  cost: number | null;
  filesEdited: string[];
  metUsageLimit: boolean;
}

export type NoteKind =
  | "tickPutBack"
  | "tickRemoved"
  | "tickedNotRun"
  | "tickedNotDone"
  | "removed"
  | "addedTooLate"
  | "filePutBack"
  | "recovered";

/** Something that happened to an item other than by its own work. */
export interface QueueNote extends Partial<GitResult> {
  kind: NoteKind;
  title: string;
  line: number | null;
  /** The title of the item that was being worked on. */
  during: string | null;
}

/** What one run did on one task. */
export interface TaskReport extends Ending, Totals, GitResult {
  title: string;
  line: number | null;
  sessions: string[];
  hosts: HostShare[];
  /** The agent's last. */
  message: string | null;
  /** Relative to the project, for those inside it. */
  filesEdited: string[];
  /** The check's last run. */
  check: (CheckResult & { command: string; attempts: number; failedBefore: boolean }) | null;
  denied: Array<{ tool: string; input: string }>;
}

/** What `run --json` prints, a line each. */
export type RunEvent =
  | { type: "task"; task: string; line: number | null; resumed: boolean }
  | { type: "context"; context: number; session: string; host: string }
  | { type: "fallback"; from: string; to: string }
  | { type: "background"; context: number; tasks: string[]; stopped: boolean }
  | ({ type: "checkBefore" } & CheckResult)
  | {
      type: "step";
      context: number;
      percent: number | null;
      tool: string;
      subagent: boolean;
      cost: number | null;
    }
  | { type: "ask"; context: number }
  | { type: "wait"; seconds: number; attempt: number; reason: string }
  | ({ type: "check"; attempt: number } & CheckResult)
  | ({ type: "taskEnd"; task: string; line: number | null; message: string | null } & Ending)
  | { type: "report"; tasks: TaskReport[]; notes: QueueNote[]; path: string | null }
  | ({ type: "end" } & Summary);

export function eventAsJson(event: RunEvent): string {
  const json = JSON.stringify({ version: 1, at: new Date().toISOString(), ...event });
  // JSON escapes the C0 controls, but not the others that a terminal acts on.
  return json.replace(
    /[\p{Cc}\p{Bidi_C}]/gu,
    (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}
