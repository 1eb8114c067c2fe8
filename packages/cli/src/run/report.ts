import { mkdirSync } from "node:fs";
import { type System, statePath } from "@context-guardian/hooks/internal";
import { dirname, join } from "pathe";
import writeFileAtomic from "write-file-atomic";
import { describeEnding, describeReport, describeTotals } from "./describe.ts";
import type { Summary, TaskReport } from "./events.ts";

const KEEP = 30 * 24 * 60 * 60_000;

/** The report of one run. Its file is written after each task, so that a run that is killed leaves one too. */
export interface Report {
  tasks: TaskReport[];
  add(task: TaskReport): void;
  /** Returns the file's path, or null if it could not be written. */
  finish(summary: Summary): string | null;
}

/** @param subject The queue or the folder that the run works on. */
export async function startReport(system: System, subject: string): Promise<Report> {
  const startedAt = new Date().toISOString().replace(/\.\d+Z$/, "Z");
  const path = statePath(system, "reports", `${startedAt.replaceAll(":", "")}-${process.pid}.txt`);
  await removeOldReports(system, dirname(path));
  const tasks: TaskReport[] = [];

  const save = (lastLine: string) => {
    try {
      mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
      const text = [`Run of ${subject}, started ${startedAt}`, describeReport(tasks, Infinity), lastLine];
      writeFileAtomic.sync(path, `${text.filter(Boolean).join("\n\n")}\n`, { mode: 0o600 });
      return path;
    } catch (error) {
      console.error(`context-guardian: The report could not be saved: ${(error as Error).message}`);
      return null;
    }
  };
  return {
    tasks,
    add(task) {
      tasks.push(task);
      save("The run had not ended when this was written.");
    },
    finish: (summary) =>
      save([...(summary.reason ? [describeEnding(summary)] : []), describeTotals(summary)].join("\n")),
  };
}

async function removeOldReports(system: System, folder: string): Promise<void> {
  for (const name of await system.list(folder)) {
    const file = await system.stat(join(folder, name));
    if (file && Date.now() - file.modifiedAt > KEEP)
      await system.remove(join(folder, name)).catch(system.log);
  }
}
