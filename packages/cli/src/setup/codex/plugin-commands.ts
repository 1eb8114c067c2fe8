import { nodeSystem } from "@context-guardian/hooks/internal";
import { parse, TomlError } from "smol-toml";
import * as z from "zod/mini";
// Codex reads a marketplace in Claude Code's layout, so the names are the same.
import { MARKETPLACE, PLUGIN_ID } from "../claude-code/places.ts";
import { runProgram } from "../shell.ts";
import { configPath } from "./places.ts";

export interface Registration {
  /** Our marketplace's folder. */
  source?: string;
  plugin?: { enabled?: boolean };
}

const plugin = (...args: string[]) => runProgram("codex", ["plugin", ...args]);

/** From Codex's config, since its own listings fail once a marketplace's folder is gone. */
export async function registration(): Promise<Registration> {
  const table = <T extends z.ZodMiniType>(entry: T) => z.catch(z.record(z.string(), entry), {});
  const schema = z.object({
    marketplaces: table(z.object({ source: z.optional(z.string()) })),
    plugins: table(z.object({ enabled: z.optional(z.boolean()) })),
  });
  try {
    const config = parse((await nodeSystem().read(configPath())) ?? "", { integersAsBigInt: "asNeeded" });
    const { marketplaces, plugins } = schema.parse(config);
    return { source: marketplaces[MARKETPLACE]?.source, plugin: plugins[PLUGIN_ID] };
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    throw new Error(`${configPath()}, line ${error.line}: ${error.message.split("\n", 1)[0]}`);
  }
}

export function register(folder: string, { source }: Registration): void {
  if (source && source !== folder) plugin("marketplace", "remove", MARKETPLACE);
  plugin("marketplace", "add", folder);
  plugin("add", PLUGIN_ID);
}

export function unregister({ source }: Registration): void {
  plugin("remove", PLUGIN_ID);
  if (source) plugin("marketplace", "remove", MARKETPLACE);
}
