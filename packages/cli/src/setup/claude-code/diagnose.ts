import { existsSync } from "node:fs";
import { join } from "node:path";
import { nodeSystem, sessionsOf } from "@context-guardian/hooks/internal";
import { checkVersion } from "../checks/version.ts";
import { attempt, type Finding, fail, ok, warn } from "../finding.ts";
import { checkHostVersion, isOlder } from "../host-version.ts";
import { CLI_BUNDLE, PLUGIN_ID } from "../plugin-copy.ts";
import { quotePath } from "../shell.ts";
import { GET_GIT_BASH, lacksGitBash, NO_GIT_BASH } from "./git-bash.ts";
import { tryClaudeHook } from "./hook-trial.ts";
import { type Layer, readLayers } from "./layers.ts";
import { otherMonitors } from "./other-monitors.ts";
import { hostCacheDir, pluginDir, settingsPath } from "./places.ts";
import { IGNORED_SETTINGS, type ListedPlugin, listPlugins } from "./plugin-commands.ts";
import { CLAUDE_CODE } from "./program.ts";
import { isOurStatusline, withOurStatusline } from "./statusline-command.ts";
import { checkVariables } from "./variables.ts";

/** Mods came with 2.1.287, but ours needs file functions that came later. */
const LEAST_FOR_MOD = "2.1.333";

export async function diagnose(cli: string): Promise<Finding[]> {
  const reinstall = `Run: ${cli} install`;
  const { layers, findings } = await readLayers();
  const settings = [...findings, ...checkVariables(layers)];
  let hasMods = false;
  let plugins: ListedPlugin[] = [];

  const host = await checkHostVersion(CLAUDE_CODE, (version) => {
    hasMods = !isOlder(version, LEAST_FOR_MOD);
    plugins = listPlugins(process.cwd());
    if (hasMods) return ok("Claude Code", version);
    const says = `${version}; the mod needs ${LEAST_FOR_MOD}, so command hooks guard it, and cannot rotate or compact instantly`;
    return warn("Claude Code", says, `Run: ${CLAUDE_CODE.update}`);
  });
  if (host[0]?.verdict === "fail") return [...host, ...settings];
  if (lacksGitBash()) return [...host, ...settings, fail("Hooks", NO_GIT_BASH, GET_GIT_BASH)];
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
  const { errors = [] } = plugin;
  if (errors.some((error) => !error.includes("mod.js")))
    return fail("Plugin", `Claude Code cannot load it: ${errors.join("; ")}`, reinstall);
  if (errors.length) {
    const says = `Claude Code cannot load the mod, so command hooks guard it, and cannot rotate or compact instantly: ${errors.join("; ")}`;
    return warn("Plugin", says, "If you need rotation, remove that cause and install again.");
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
    "in the latest session the mod gave no limit: either command hooks served, or the model has no fixed limit",
  );
}

function checkStatusline(layers: Layer[], reinstall: string): Finding {
  const { file, statusLine } = layers.findLast((layer) => layer.statusLine) ?? {};
  // A plugin that came through /plugin could not set it, and guards without it.
  const isOptional = existsSync(hostCacheDir()) && !existsSync(pluginDir());
  if (!statusLine) return (isOptional ? warn : fail)("Statusline", "not set", reinstall);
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
