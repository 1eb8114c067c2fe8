import { createInterface } from "node:readline/promises";
import { printable } from "@context-guardian/core/internal";
import type { Command } from "commander";
import type { Step } from "./installer.ts";
import { installerOption } from "./installers.ts";

export interface SetUpOptions {
  host?: string;
  yes?: boolean;
  dryRun?: boolean;
}

export function withSetUpOptions(command: Command, defaultHost?: string): Command {
  return command
    .addOption(installerOption(defaultHost))
    .option("-y, --yes", "go ahead without asking")
    .option("--dry-run", "show the changes and make none");
}

export function showSteps(steps: Step[], heading: string): void {
  console.log(heading);
  for (const { says } of steps) console.log(`  - ${printable(says).replaceAll("\n", "\n      ")}`);
}

export async function runSteps(steps: Step[]): Promise<void> {
  for (const step of steps) await step.run();
}

/** Shows the steps, asks, and takes them. False after a dry run. */
export async function confirmAndRun(steps: Step[], { yes, dryRun }: SetUpOptions): Promise<boolean> {
  showSteps(steps, dryRun ? "This would:" : "This will:");
  if (dryRun) return false;
  if (!yes && !(await agrees("Go ahead?"))) throw new Error("Cancelled. Nothing was changed.");
  await runSteps(steps);
  return true;
}

/** Undefined if the user leaves with Ctrl-C or Ctrl-D. */
export async function agrees(question: string): Promise<boolean | undefined> {
  if (!process.stdin.isTTY)
    throw new Error("There is no terminal to ask on, so nothing was changed. Add --yes to go ahead.");
  const terminal = createInterface({ input: process.stdin, output: process.stdout });
  const answer = await new Promise<string | undefined>((resolve) => {
    terminal.once("close", () => resolve(undefined));
    terminal.question(`${question} [y/N] `).then(resolve, () => resolve(undefined));
  });
  terminal.close();
  return answer === undefined ? undefined : /^y(es)?$/i.test(answer.trim());
}
