import { printable } from "@context-guardian/core/internal";
import { program } from "../program.ts";

// A reader such as `head` may leave early.
process.stdout.on("error", () => process.exit());

program()
  .parseAsync()
  .catch((error: Error) => {
    console.error(`context-guardian: ${printable(error.message)}`);
    process.exitCode = 1;
  });
