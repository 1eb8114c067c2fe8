import { printable } from "@context-guardian/core/internal";
import type { Command } from "commander";
import { command, reportMistakes } from "../options.ts";
import {
  agrees,
  confirmAndRun,
  runSteps,
  type SetUpOptions,
  showSteps,
  withSetUpOptions,
} from "../setup/consent.ts";
import type { Installer, Step } from "../setup/installer.ts";
import {
  DEFAULT_INSTALLER,
  hostFlag,
  hostsPresent,
  INSTALLERS,
  installerNamed,
  listed,
} from "../setup/installers.ts";
import { installCommand, pathAdvice, typedCommand } from "../setup/own-command.ts";
import { copyPlugin } from "../setup/plugin-copy.ts";

export function install(): Command {
  const examples = [
    "context-guardian install",
    "context-guardian install --dry-run",
    "context-guardian install --host codex --yes",
  ];
  return withSetUpOptions(
    command("install", "Set the guardian up in your hosts, or update or repair it", examples),
    `each one on PATH, or ${DEFAULT_INSTALLER.name} with --yes or without a terminal`,
  ).action(async (options: SetUpOptions) => {
    if (!options.host && !options.yes && process.stdin.isTTY) return report(await offerEachHost(options));
    const installer = installerNamed(options.host);
    if (await confirmAndRun(await plan(installer), options)) report([installer]);
  });
}

async function plan(installer: Installer): Promise<Step[]> {
  const folder = installer.pluginDir();
  return [copyPlugin(folder), ...(await installer.planInstall()), ...installCommand(folder)];
}

/** Returns the hosts that were set up. One that fails is named, and the others are still offered. */
async function offerEachHost({ dryRun }: SetUpOptions): Promise<Installer[]> {
  const hosts = hostsPresent();
  if (!hosts.length) {
    const commands = INSTALLERS.map(({ program }) => program.command);
    throw new Error(`No host was found. Put one of these on PATH first: ${commands.join(", ")}.`);
  }
  console.log(`Found ${listed(hosts.map(({ program }) => program.title))}.`);
  const installed: Installer[] = [];
  for (const host of hosts) {
    const { title } = host.program;
    console.log();
    try {
      const steps = await plan(host);
      showSteps(steps, `For ${title}, this ${dryRun ? "would" : "will"}:`);
      const answer = !dryRun && (await agrees(`Install it in ${title}?`));
      if (answer === undefined) break;
      if (!answer) continue;
      await runSteps(steps);
      installed.push(host);
    } catch (error) {
      reportMistakes([`${title} was not set up. ${printable((error as Error).message)}`]);
    }
  }
  if (!installed.length && !dryRun) throw new Error("Nothing was installed.");
  return installed;
}

function report(installed: Installer[]): void {
  if (!installed.length) return;
  const ready = installed.filter(({ leftToUser }) => !leftToUser).map(({ program }) => program.title);
  const lines = [
    ready.length ? `Installed. It guards ${listed(ready)} from the next session on.` : "Installed.",
    ...installed.flatMap(({ leftToUser }) => (leftToUser ? [`One step is left for you. ${leftToUser}`] : [])),
    "To check it:",
    ...installed.map((host) => `  ${typedCommand(host.pluginDir())} doctor${hostFlag(host)}`),
    pathAdvice(),
  ];
  console.log(printable(`\n${lines.filter(Boolean).join("\n")}`));
}
