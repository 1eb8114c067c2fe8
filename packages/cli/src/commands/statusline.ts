import { SEGMENT_NAMES } from "@context-guardian/core/internal";
import { type Command, Option } from "commander";
import { command } from "../options.ts";

/** A well-formed call never gets here: `entries/bin.ts` sends it straight to the statusline's own bundle. */
export function statusline(): Command {
  return command("statusline", "Draw Claude Code's statusline: its payload on stdin, the line on stdout", [
    "context-guardian statusline < payload.json",
    "context-guardian statusline --segments context,dirty,time < payload.json",
  ])
    .option("--segments <names>", `which to show, in order, of ${SEGMENT_NAMES.join(", ")}`)
    .addOption(new Option("--beside-base64url <command>").hideHelp())
    .action(() => {
      throw new Error("statusline takes one option, --segments");
    });
}
