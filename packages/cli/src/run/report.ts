// The stored reports. Each run has a text, for people and for `notify`, and the same as JSON.
import { mkdirSync } from "node:fs";
import { isInside, parseRow, type System, statePath, writingTo } from "@context-guardian/hooks/internal";
import { writeText } from "../write.ts";
import { describeEnding, describeNote, describeReport, describeTotals } from "./describe.ts";
import type { QueueNote, Summary, TaskReport } from "./events.ts";

/** The report of one run. Its files are written as it goes, so that a run that is killed leaves them too. */
export interface Report {
  tasks: TaskReport[];
  notes: QueueNote[];
  add(task: TaskReport): void;
  note(note: QueueNote): void;
  /** Returns the path of the text, or null if it could not be written. */
  finish(summary: Summary): string | null;
}

export interface StoredReport {
  id: string;
  /** The queue or the folder that the run worked on. */
  subject: string;
  startedAt: string;
  path: string;
  text: string;
  /** Null for a run of a version that kept only the text. */
  data: { project: string; tasks: TaskReport[]; notes: QueueNote[]; summary: Summary | null } | null;
}

export function startReport(
  system: System,
  { project, subject, notes }: { project: string; subject: string; notes: QueueNote[] },
): Report {
  const startedAt = new Date().toISOString().replace(/\.\d+Z$/, "Z");
  const stem = statePath(system, "reports", `${startedAt.replaceAll(":", "")}-${process.pid}`);
  const tasks: TaskReport[] = [];

  const save = (summary: Summary | null) => {
    const ending = summary
      ? [...(summary.reason ? [describeEnding(summary)] : []), describeTotals(summary)].join("\n")
      : "The run had not ended when this was written.";
    const text = [
      `Run of ${subject}, started ${startedAt}`,
      describeReport({ tasks, notes }, Infinity),
      ending,
    ];
    try {
      writingTo(stem, () => mkdirSync(statePath(system, "reports"), { recursive: true, mode: 0o700 }));
      const data = JSON.stringify({ version: 1, project, tasks, notes, summary });
      writeText(`${stem}.json`, data, 0o600);
      writeText(`${stem}.txt`, `${text.filter(Boolean).join("\n\n")}\n`, 0o600);
      return `${stem}.txt`;
    } catch (error) {
      console.error(`context-guardian: The report could not be saved: ${(error as Error).message}`);
      return null;
    }
  };
  save(null);
  return {
    tasks,
    notes,
    add(task) {
      tasks.push(task);
      save(null);
    },
    note(note) {
      console.error(`context-guardian: ${describeNote(note)}`);
      notes.push(note);
    },
    finish: save,
  };
}

/** A project's reports whose id starts with `prefix`, latest first. */
export async function* storedReports(
  system: System,
  project: string,
  prefix: string,
): AsyncGenerator<StoredReport> {
  const names = (await system.list(statePath(system, "reports"))).filter(
    (name) => name.startsWith(prefix) && name.endsWith(".txt"),
  );
  for (const name of names.sort((one, other) => other.localeCompare(one, "en", { numeric: true }))) {
    const [id, path] = [name.slice(0, -".txt".length), statePath(system, "reports", name)];
    const text = (await system.read(path)) ?? "";
    const [, subject = "", startedAt = ""] = /^Run of (.*), started (\S+)$/m.exec(text) ?? [];
    const data = parseData(await system.read(statePath(system, "reports", `${id}.json`)));
    const isOfProject = data
      ? data.project === project
      : subject && isInside(project, subject.replace(/^a task in /, ""));
    if (isOfProject) yield { id, subject, startedAt, path, text, data };
  }
}

/** It is only printed again, so its shape is not checked. */
function parseData(json: string | undefined): StoredReport["data"] {
  const data = parseRow(json ?? "") as (StoredReport["data"] & { version?: unknown }) | undefined;
  return data?.version === 1 ? data : null;
}
