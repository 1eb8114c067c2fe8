import { printable } from "@context-guardian/core/internal";
import type { Command } from "commander";
import { command } from "../options.ts";
import { confirmAndRun, type SetUpOptions, withSetUpOptions } from "../setup/consent.ts";
import { installerNamed } from "../setup/installers.ts";
import { copyPlugin } from "../setup/plugin-copy.ts";
import { typedCommand } from "../setup/shell.ts";

export function install(): Command {
  const examples = [
    "context-guardian install",
    "context-guardian install --dry-run",
    "context-guardian install --host codex",
  ];
  return withSetUpOptions(
    command("install", "Set the guardian up in a host, or update or repair it", examples),
  ).action(async (options: SetUpOptions, self: Command) => {
    const installer = installerNamed(options.host);
    const steps = [copyPlugin(installer.pluginDir()), ...(await installer.planInstall())];
    if (!(await confirmAndRun(steps, options))) return;

    const cli = printable(typedCommand(installer.pluginDir()));
    const host = self.getOptionValueSource("host") === "cli" ? ` --host ${installer.name}` : "";
    const { title, leftToUser } = installer;
    const outcome = leftToUser
      ? `Installed, with one step left for you.\n${leftToUser}\n`
      : `Installed. It guards ${title} from the next session on. `;
    console.log(`\n${outcome}To check it:`);
    console.log(`  ${cli} doctor${host}`);
    if (cli === "context-guardian") return;
    console.log("There is no context-guardian on your PATH. To type just that, add to your shell's profile:");
    console.log(`  alias context-guardian='${cli.replaceAll("'", "'\\''")}'`);
  });
}
