import { resolve } from "node:path";
import { geminiHome, nodeSystem } from "@context-guardian/hooks/internal";

export const EXTENSION = "context-guardian";

export const settingsPath = (): string => resolve(geminiHome(nodeSystem()), "settings.json");
export const policyPath = (): string => resolve(geminiHome(nodeSystem()), "policies", `${EXTENSION}.toml`);
export const extensionDir = (): string => resolve(geminiHome(nodeSystem()), "extensions", EXTENSION);
/** An extension's hooks must be in `hooks/hooks.json`, as Claude Code's are, so the plugin stands one level down. */
export const pluginDir = (): string => resolve(extensionDir(), "plugin");
