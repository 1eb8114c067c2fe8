import { dirname, resolve } from "node:path";
import { geminiHome, nodeSystem } from "@context-guardian/hooks/internal";

export const EXTENSION = "context-guardian";

export const policyPath = (): string => resolve(geminiHome(nodeSystem()), "policies", `${EXTENSION}.toml`);
export const extensionDir = (): string => resolve(geminiHome(nodeSystem()), "extensions", EXTENSION);
/** An extension's hooks must be in `hooks/hooks.json`, as Claude Code's are, so the plugin stands one level down. */
export const pluginDir = (): string => resolve(extensionDir(), "plugin");

/** Where Gemini CLI looks for a .env file, in order: from this folder upwards, then in its home. */
export function envPaths(): string[] {
  const folders = [process.cwd()];
  for (let folder = process.cwd(); folder !== dirname(folder); folder = dirname(folder))
    folders.push(dirname(folder));
  return [...folders, dirname(geminiHome(nodeSystem()))].flatMap((folder) => [
    resolve(folder, ".gemini/.env"),
    resolve(folder, ".env"),
  ]);
}
