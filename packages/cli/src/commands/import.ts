import { resolve } from "node:path";
import { oneLine } from "@context-guardian/core/internal";
import { findProject, HOSTS, importTask, nodeSystem } from "@context-guardian/hooks/internal";
import type { Command } from "commander";
import { command } from "../options.ts";

export function importCommand(): Command {
  return command("import", "Add an exported task to this repository's, ready to resume", [
    "context-guardian import task.json",
  ])
    .argument("<file>", "a file that `export` wrote")
    .action(async (file: string) => {
      const system = nodeSystem();
      const project = await findProject(system, process.cwd());
      const lines = await importTask(system, HOSTS, project, resolve(file)).catch((cause: Error) => {
        throw new Error(`${oneLine(file, 500)}: ${cause.message}`, { cause });
      });
      console.log(lines.join("\n"));
    });
}
