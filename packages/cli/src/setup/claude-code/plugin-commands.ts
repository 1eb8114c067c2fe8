import * as z from "zod/mini";
import { runProgram, versionOf } from "../shell.ts";
import { MARKETPLACE, PLUGIN_ID } from "./places.ts";

export interface ListedPlugin {
  id: string;
  version: string;
  enabled: boolean;
  /** The host's cached copy. Newer hosts load a local marketplace in place, from `readFromFolder`. */
  installPath?: string;
  readFromFolder?: string;
}

const plugin = (...args: string[]) => runProgram("claude", ["plugin", ...args]);

export function hostVersion(): string {
  return versionOf("claude");
}

export function listPlugins(): ListedPlugin[] {
  const path = z.optional(z.string());
  const listed = z.object({
    id: z.string(),
    version: z.catch(z.string(), "unknown"),
    enabled: z.boolean(),
    installPath: path,
    readFromFolder: path,
  });
  return z.array(listed).parse(JSON.parse(plugin("list", "--json")));
}

export function register(folder: string): void {
  // `install` and `update` both leave a cached copy of the same version as it is.
  unregister();
  plugin("marketplace", "add", folder);
  plugin("install", PLUGIN_ID);
}

/** Removing a marketplace uninstalls its plugins too. */
export function unregister(): void {
  const known = z
    .array(z.object({ name: z.string() }))
    .parse(JSON.parse(plugin("marketplace", "list", "--json")));
  if (known.some(({ name }) => name === MARKETPLACE)) plugin("marketplace", "remove", MARKETPLACE);
}
