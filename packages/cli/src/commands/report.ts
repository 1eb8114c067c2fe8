import { oneLine, printable } from "@context-guardian/core/internal";
import { findProject, nodeSystem } from "@context-guardian/hooks/internal";
import type { Command } from "commander";
import { command, printJson } from "../options.ts";
import { type StoredReport, storedReports } from "../run/report.ts";

export function report(): Command {
  return command("report", "Print the report of this project's latest run, or of an earlier one", [
    "context-guardian report",
    "context-guardian report --list",
    "context-guardian report 2027-01-02",
  ])
    .argument("[run]", "a run's id or the start of it, such as a date (default: the latest)")
    .option("--list", "list this project's runs")
    .option("--json", "print it as JSON")
    .action(async (wanted: string | undefined, { list, json }: { list?: boolean; json?: boolean }) => {
      const system = nodeSystem();
      const project = await findProject(system, process.cwd());
      const found: StoredReport[] = [];
      for await (const each of storedReports(system, project, wanted ?? "")) {
        found.push(each);
        if (!list) break;
      }
      const [latest] = found;
      if (list && json) return printJson(found.map(asJson));
      if (!latest)
        throw new Error(
          wanted
            ? `No run of this project has an id that starts with "${oneLine(wanted)}". See report --list.`
            : "This project has no stored report. Each `run` leaves one, which is kept for 30 days.",
        );
      if (json) return printJson(asJson(latest));
      console.log(printable(list ? found.map(asRow).join("\n") : latest.text.trimEnd()));
    });
}

function asJson({ id, subject, startedAt, path, text, data }: StoredReport): object {
  const { tasks = null, notes = null, summary = null } = data ?? {};
  return { id, subject, startedAt, path, tasks, notes, summary, text };
}

/** A report's last line has its totals. */
function asRow({ id, subject, text }: StoredReport): string {
  return `${id}  ${subject}\n  ${text.trimEnd().split("\n").at(-1)}`;
}
