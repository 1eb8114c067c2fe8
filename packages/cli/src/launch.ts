import { printable } from "@context-guardian/core/internal";
import type { Command } from "commander";

/** Runs the command that the process's arguments name. A failure is one line and a non-zero status. */
export function launch(root: Command): void {
  // A reader such as `head` may leave early.
  process.stdout.on("error", () => process.exit());

  root.parseAsync().catch((error: Error) => {
    console.error(`context-guardian: ${printable(error.message)}`);
    process.exitCode = 1;
  });
}
