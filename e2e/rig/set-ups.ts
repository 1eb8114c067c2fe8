import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { ClaudeOptions } from "./claude.ts";
import { PLUGIN } from "./process.ts";
import type { Sandbox } from "./sandbox.ts";

export const SET_UPS = ["the mod", "command hooks alone", "managed settings"] as const;
export type SetUp = (typeof SET_UPS)[number];

/** A copy of the plugin whose hooks.json has been changed. */
export function pluginWith(
  box: Sandbox,
  change: (config: { modules?: string[]; hooks: Record<string, unknown> }) => void,
): string {
  const plugin = join(box.root, "the plugin");
  for (const part of [".claude-plugin/plugin.json", "agents", "dist", "hooks", "skills"]) {
    cpSync(join(PLUGIN, part), join(plugin, part), { recursive: true });
  }
  const config = JSON.parse(readFileSync(join(PLUGIN, "hooks/hooks.json"), "utf8"));
  change(config);
  box.write(join(plugin, "hooks/hooks.json"), config);
  return plugin;
}

/** The three ways in which the plugin finds itself running. */
export function optionsFor(box: Sandbox, setUp: SetUp, options: ClaudeOptions = {}): ClaudeOptions {
  if (setUp === "the mod") return options;
  if (setUp === "command hooks alone")
    return { ...options, plugin: pluginWith(box, (config) => delete config.modules) };
  return {
    ...options,
    args: [...(options.args ?? []), "--managed-settings", '{"permissions":{"deny":["WebFetch"]}}'],
  };
}
