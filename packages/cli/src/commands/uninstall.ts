import { printable } from "@context-guardian/core/internal";
import { nodeSystem, purge, stateDir, storedPaths } from "@context-guardian/hooks/internal";
import type { Command } from "commander";
import fs from "fs-extra";
import { command } from "../options.ts";
import { confirmAndRun, type SetUpOptions, withSetUpOptions } from "../setup/consent.ts";
import type { Step } from "../setup/installer.ts";
import { installerNamed, listed } from "../setup/installers.ts";
import { otherInstalls, removeCommand } from "../setup/own-command.ts";
import { removePlugin } from "../setup/plugin-copy.ts";

export function uninstall(): Command {
  const examples = ["context-guardian uninstall", "context-guardian uninstall --purge --yes"];
  return withSetUpOptions(command("uninstall", "Undo install, and keep the handoffs", examples))
    .option("--purge", "also delete the stored sessions and handoffs of every host")
    .action(async (options: SetUpOptions & { purge?: boolean }) => {
      const installer = installerNamed(options.host);
      const { title } = installer.program;
      const others = otherInstalls(installer);
      const commandSteps = removeCommand();
      const state = stateDir(nodeSystem());
      const steps = [
        ...(await installer.planUninstall()),
        ...removePlugin(installer.pluginDir()),
        ...(options.purge ? await planPurge() : []),
        ...(others.length ? [] : commandSteps),
      ];
      if (!steps.length) console.log(`It is not installed in ${title}. Nothing was changed.`);
      else if (await confirmAndRun(steps, options)) {
        console.log(`\nUninstalled. Restart any ${title} session that is still running.`);
        if (!options.purge && fs.existsSync(state))
          console.log(`Your handoffs are kept in ${printable(state)}`);
      }
      const stays = commandSteps.length ? ", so the command stays" : "";
      if (others.length) console.log(printable(`It is still installed in ${listed(others)}${stays}.`));
    });
}

async function planPurge(): Promise<Step[]> {
  const system = nodeSystem();
  const paths = await storedPaths(system);
  const says = `delete all stored sessions, handoffs and reports, for good: ${paths.join(", ")}, and the handoffs that were saved in projects`;
  return paths.length ? [{ says, run: () => purge(system) }] : [];
}
