import { resolve } from "node:path";
import { oneLine, printable } from "@context-guardian/core/internal";
import { exportTask, type SessionChoice } from "@context-guardian/hooks/internal";
import type { Command } from "commander";
import { command, hostOption, openChosenContext, sessionOption } from "../options.ts";
import { writeText } from "../write.ts";

export function exportCommand(): Command {
  return command("export", "Write a task to one file, to go on with it on another machine", [
    "context-guardian export --output task.json",
    "context-guardian export --session 876d1bf6 --output task.json",
  ])
    .requiredOption("--output <file>", "the file to write")
    .addOption(sessionOption())
    .addOption(hostOption("look only at this host's sessions"))
    .action(async (options: SessionChoice & { output: string }) => {
      const { text, contents, warnings } = await exportTask(await openChosenContext(options));
      writeText(resolve(options.output), `${text}\n`, 0o600);
      console.log(`Wrote ${oneLine(options.output, 500)}: ${contents}.`);
      console.log(
        "It holds the commands' output too. Known secrets are masked, but read it before you share it.",
      );
      for (const warning of warnings) console.error(printable(`context-guardian: ${warning}`));
    });
}
