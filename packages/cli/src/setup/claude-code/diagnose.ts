import { existsSync } from "node:fs";
import { join } from "node:path";
import { nodeSystem, sessionsOf } from "@context-guardian/hooks/internal";
import { checkVersion } from "../checks/version.ts";
import { attempt, fail, ok, warn } from "../finding.ts";
import type { Finding } from "../installer.ts";
import { CLI_BUNDLE } from "../plugin-copy.ts";
import { quotePath } from "../shell.ts";
import { tryClaudeHook } from "./hook-trial.ts";
import { type Layer, readLayers } from "./layers.ts";
import { otherMonitors } from "./other-monitors.ts";
import { PLUGIN_ID, pluginDir, settingsPath } from "./places.ts";
import { hostVersion, IGNORED_SETTINGS, type ListedPlugin, listPlugins } from "./plugin-commands.ts";
import { isOurStatusline, withOurStatusline } from "./statusline-command.ts";

const FIRST_WITH_MODS = "2.1.287";

export async function diagnose(cli: string): Promise<Finding[]> {
  const reinstall = `Run: ${cli} install`;
  const { layers, findings: settings } = await readLayers();
  let hasMods = false;
  let plugins: ListedPlugin[] = [];

  const host = await attempt(
    "Claude Code",
    "Install or update Claude Code, and put `claude` on PATH.",
    () => {
      const version = hostVersion();
      hasMods = version.localeCompare(FIRST_WITH_MODS, "en", { numeric: true }) >= 0;
      plugins = listPlugins(process.cwd());
      if (hasMods) return ok("Claude Code", version);
      return warn("Claude Code", `${version}; the mod needs ${FIRST_WITH_MODS}`, "Run: claude update");
    },
  );
  const ours = plugins.find(({ id }) => id === PLUGIN_ID);
  const root = ours?.readFromFolder ?? ours?.installPath;
  return [
    ...host,
    ...settings,
    checkPlugin(ours, layers, reinstall),
    ...(await attempt("Hooks", "Mend the state folder.", () => (ours ? checkHooks(layers, hasMods) : []))),
    ...(root ? await attempt("Hook run", reinstall, () => tryClaudeHook(root)) : []),
    checkStatusline(layers, reinstall),
    ...otherMonitors(layers, plugins),
  ];
}

function checkPlugin(plugin: ListedPlugin | undefined, layers: Layer[], reinstall: string): Finding {
  if (!plugin) return fail("Plugin", "not installed", reinstall);
  if (!plugin.enabled) {
    const layer = layers.findLast(({ enabledPlugins }) => enabledPlugins?.[PLUGIN_ID] !== undefined);
    if (!layer) return fail("Plugin", "no settings file that can be read enables it", reinstall);
    return layer.enabledPlugins?.[PLUGIN_ID]
      ? fail("Plugin", `off, though ${layer.file} enables it`, IGNORED_SETTINGS)
      : fail("Plugin", "disabled", `Set "${PLUGIN_ID}" to true in ${layer.file}.`);
  }
  return checkVersion(plugin.version, plugin.readFromFolder ?? plugin.installPath, reinstall);
}

async function checkHooks(layers: Layer[], hasMods: boolean): Promise<Finding> {
  for (const key of ["disableAllHooks", "allowManagedHooksOnly"] as const) {
    const layer = layers.findLast((each) => each[key] !== undefined);
    if (layer?.[key])
      return fail(
        "Hooks",
        `"${key}" turns off the mod and the command hooks`,
        `Take it out of ${layer.file}.`,
      );
  }
  if (!hasMods) return ok("Hooks", "command hooks");
  const sessions = await sessionsOf(nodeSystem());
  const last = sessions.find(({ host, limits }) => host === "claude-code" && Object.keys(limits).length);
  if (!last) return ok("Hooks", "the mod, with command hooks to fall back on; no session has run yet");
  if (Object.values(last.limits).some(({ source }) => source === "host"))
    return ok("Hooks", "the mod ran in the latest session");
  return ok(
    "Hooks",
    "the latest session had no limit from the mod: command hooks served, or its model has no fixed limit",
  );
}

function checkStatusline(layers: Layer[], reinstall: string): Finding {
  const { file, statusLine } = layers.findLast((layer) => layer.statusLine) ?? {};
  if (!statusLine) return fail("Statusline", "not set", reinstall);
  const { command } = statusLine;
  if (!isOurStatusline(command)) {
    // It may well be a line that has ours as a widget.
    const fix = file === settingsPath() ? reinstall : 'To see ours here, take "statusLine" out of that file.';
    return warn("Statusline", `${file} sets another one`, fix);
  }
  if (withOurStatusline(command, pluginDir()) !== command)
    return fail("Statusline", `it runs a copy other than the one in ${pluginDir()}`, reinstall);
  const bundle = join(pluginDir(), CLI_BUNDLE);
  if (command.includes(quotePath(bundle)) && !existsSync(bundle))
    return fail("Statusline", `${bundle} is gone`, reinstall);
  return ok("Statusline", `set in ${file}`);
}
