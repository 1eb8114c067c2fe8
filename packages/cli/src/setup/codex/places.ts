import { resolve } from "node:path";
import { codexHome, nodeSystem } from "@context-guardian/hooks/internal";
import { MARKETPLACE } from "../plugin-copy.ts";

const inCodexHome = (path: string) => resolve(codexHome(nodeSystem()), path);

export const configPath = (): string => inCodexHome("config.toml");
export const envPath = (): string => inCodexHome(".env");
export const pluginDir = (): string => inCodexHome("context-guardian/plugin");
export const hostCacheDir = (): string => inCodexHome(`plugins/cache/${MARKETPLACE}`);
