import { join } from "node:path";
import { printable } from "@context-guardian/core/internal";
import {
  nodeSystem,
  removeProjectHandoffs,
  sessionsOf,
  stateDir,
  withSpareFolder,
} from "@context-guardian/hooks/internal";
import type { Command } from "commander";
import fs from "fs-extra";
import { command } from "../options.ts";
import { confirmAndRun, type SetUpOptions, withSetUpOptions } from "../setup/consent.ts";
import type { Step } from "../setup/installer.ts";
import { installerNamed } from "../setup/installers.ts";
import { removeIfEmpty, removePlugin } from "../setup/plugin-copy.ts";

/** CONTEXT_GUARDIAN_HOME may name a folder that holds other things too, so only these are deleted. */
const STATE = [
  "sessions",
  "session-index.json",
  "projects",
  "limits",
  "claims",
  "cache",
  "runs",
  "hinted-statusline",
  "hinted-statusline-headless",
  "errors.log",
];

export function uninstall(): Command {
  const examples = ["context-guardian uninstall", "context-guardian uninstall --purge --yes"];
  return withSetUpOptions(command("uninstall", "Undo install, and keep the handoffs", examples))
    .option("--purge", "also delete the stored sessions and handoffs of every host")
    .action(async (options: SetUpOptions & { purge?: boolean }) => {
      const installer = installerNamed(options.host);
      const state = stateDir(nodeSystem());
      const steps = [
        ...(await installer.planUninstall()),
        ...removePlugin(installer.pluginDir()),
        ...(options.purge ? [stateDir(withSpareFolder(nodeSystem())), state].flatMap(purge) : []),
      ];
      if (!steps.length)
        return console.log(`It is not installed in ${installer.title}. Nothing was changed.`);
      if (!(await confirmAndRun(steps, options))) return;
      console.log(`\nUninstalled. Restart any ${installer.title} session that is still running.`);
      if (!options.purge && fs.existsSync(state))
        console.log(`Your handoffs are kept in ${printable(state)}`);
    });
}

function purge(state: string): Step[] {
  const names = STATE.filter((name) => fs.existsSync(join(state, name)));
  const run = async () => {
    const system = nodeSystem();
    for (const session of await sessionsOf(system)) await removeProjectHandoffs(system, session);
    for (const name of names) await fs.remove(join(state, name));
    await removeIfEmpty(state);
  };
  const says = `delete all stored sessions and handoffs, for good: ${names.join(", ")} in ${state}, and the handoffs that Codex and Gemini CLI saved in projects`;
  return names.length ? [{ says, run }] : [];
}
