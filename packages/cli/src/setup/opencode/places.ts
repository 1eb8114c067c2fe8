import { resolve } from "node:path";
import { nodeSystem } from "@context-guardian/hooks/internal";

/** opencode uses this folder on every system, and reads it even when OPENCODE_CONFIG_DIR names another. */
export function inConfigDir(path: string): string {
  const { env, home } = nodeSystem();
  return resolve(env.XDG_CONFIG_HOME || resolve(home, ".config"), "opencode", path);
}

export const pluginDir = (): string => inConfigDir("context-guardian/plugin");
export const loaderPath = (): string => inConfigDir("plugins/context-guardian.js");
export const receiptPath = (): string => inConfigDir("context-guardian/install.json");
