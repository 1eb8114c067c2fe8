import { createInterface } from "node:readline/promises";
import { printable } from "@context-guardian/core/internal";
import type { Command } from "commander";
import type { Step } from "./installer.ts";
import { installerOption } from "./installers.ts";

export interface SetUpOptions {
  host: string;
  yes?: boolean;
  dryRun?: boolean;
}

export function withSetUpOptions(command: Command): Command {
  return command
    .addOption(installerOption())
    .option("-y, --yes", "go ahead without asking")
    .option("--dry-run", "show the changes and make none");
}

/** Shows the steps, asks, and takes them. False after a dry run. */
export async function confirmAndRun(steps: Step[], { yes, dryRun }: SetUpOptions): Promise<boolean> {
  console.log(dryRun ? "This would:" : "This will:");
  for (const { says } of steps) console.log(`  - ${printable(says).replaceAll("\n", "\n      ")}`);
  if (dryRun) return false;
  if (!yes && !(await agrees())) throw new Error("Cancelled. Nothing was changed.");
  for (const step of steps) await step.run();
  return true;
}

async function agrees(): Promise<boolean> {
  if (!process.stdin.isTTY)
    throw new Error("There is no terminal to ask on, so nothing was changed. Add --yes to go ahead.");
  const terminal = createInterface({ input: process.stdin, output: process.stdout });
  const answer = await new Promise<string>((resolve) => {
    // Ctrl-C and Ctrl-D close it without an answer.
    terminal.once("close", () => resolve(""));
    terminal.question("Go ahead? [y/N] ").then(resolve, () => resolve(""));
  });
  terminal.close();
  return /^y(es)?$/i.test(answer.trim());
}
