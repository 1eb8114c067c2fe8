import type { Command } from "commander";
import { command, hostOption } from "../options.ts";

/** A well-formed call never gets here: `entries/bin.ts` sends it straight to the host's own bundle. */
export function hook(): Command {
  return command("hook", "Answer a host's hook: its payload on stdin, the answer on stdout", [
    "context-guardian hook < payload.json",
  ])
    .addOption(hostOption("the host that calls (default: claude-code)"))
    .action(() => {
      throw new Error("hook takes one option, --host");
    });
}
