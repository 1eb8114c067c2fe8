import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { MARKETPLACE } from "../plugin-copy.ts";

export const configDir = (): string => resolve(process.env.CLAUDE_CONFIG_DIR || join(homedir(), ".claude"));

// Our files stand in the host's own folder, so that each CLAUDE_CONFIG_DIR is installed and removed by itself.
const inConfigDir = (path: string) => join(configDir(), path);

export const settingsPath = (): string => inConfigDir("settings.json");
export const pluginDir = (): string => inConfigDir("context-guardian/plugin");
export const receiptPath = (): string => inConfigDir("context-guardian/receipt.json");
export const hostCacheDir = (): string => inConfigDir(`plugins/cache/${MARKETPLACE}`);
