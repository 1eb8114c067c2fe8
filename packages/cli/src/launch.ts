import { printable } from "@context-guardian/core/internal";
import type { Command } from "commander";

/** Runs the command that the process's arguments name. A failure is one line and a non-zero status. */
export function launch(root: Command): void {
  process.stdout.on("error", (error: NodeJS.ErrnoException) => {
    // A reader such as `head` may leave early.
    if (error.code === "EPIPE") process.exit();
    const cause = error.code === "ENOSPC" ? "the disk that it goes to is full" : error.message;
    console.error(`context-guardian: The output could not be written: ${cause}.`);
    process.exit(1);
  });

  root.parseAsync().catch((error: Error) => {
    console.error(`context-guardian: ${printable(error.message)}`);
    process.exitCode = 1;
  });
}
