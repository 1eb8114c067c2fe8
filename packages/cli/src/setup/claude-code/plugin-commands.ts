import * as z from "zod/mini";
import { MARKETPLACE, PLUGIN_ID } from "../plugin-copy.ts";
import { runProgram } from "../shell.ts";
import { configDir, settingsPath } from "./places.ts";

export interface ListedPlugin {
  id: string;
  version: string;
  enabled: boolean;
  /** The host's cached copy. Newer hosts load a local marketplace in place, from `readFromFolder`. */
  installPath?: string;
  readFromFolder?: string;
  /** Why the host could not load it, or a part of it. */
  errors?: string[];
}

export const IGNORED_SETTINGS =
  "Claude Code ignores a settings file that has a value of the wrong type. `claude doctor` names it.";

/** Outside the user's project by default: `marketplace remove` would edit that project's settings too. */
function plugin(args: string[], cwd = configDir()): string {
  const env = { ...process.env, ...(process.env.CLAUDE_CONFIG_DIR && { CLAUDE_CONFIG_DIR: configDir() }) };
  return runProgram("claude", ["plugin", ...args], { cwd, env });
}

export function listPlugins(cwd?: string): ListedPlugin[] {
  const path = z.optional(z.string());
  const listed = z.object({
    id: z.string(),
    version: z.catch(z.string(), "unknown"),
    enabled: z.boolean(),
    installPath: path,
    readFromFolder: path,
    errors: z.catch(z.optional(z.array(z.string())), undefined),
  });
  return z.array(listed).parse(JSON.parse(plugin(["list", "--json"], cwd)));
}

export function register(folder: string): void {
  // `install` and `update` both leave a cached copy of the same version as it is.
  unregister();
  plugin(["marketplace", "add", folder]);
  plugin(["install", PLUGIN_ID]);
  if (!listPlugins().some(({ id, enabled }) => id === PLUGIN_ID && enabled))
    throw new Error(`${settingsPath()}: enabling the plugin there had no effect. ${IGNORED_SETTINGS}`);
}

/** Removing a marketplace uninstalls its plugins too. */
export function unregister(): void {
  const known = z
    .array(z.object({ name: z.string() }))
    .parse(JSON.parse(plugin(["marketplace", "list", "--json"])));
  if (known.some(({ name }) => name === MARKETPLACE)) plugin(["marketplace", "remove", MARKETPLACE]);
}
