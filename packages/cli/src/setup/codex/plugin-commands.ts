import { nodeSystem } from "@context-guardian/hooks/internal";
import { parse, TomlError } from "smol-toml";
import * as z from "zod/mini";
import { MARKETPLACE, PLUGIN_ID } from "../plugin-copy.ts";
import { runProgram } from "../shell.ts";
import { deleteFromConfig } from "./app-server.ts";
import { configPath } from "./places.ts";

export interface Registration {
  /** Our marketplace's folder. */
  source?: string;
  plugin?: { enabled?: boolean };
  /** The key paths that hold the user's trust in our hooks. */
  trust: string[];
}

const plugin = (...args: string[]) => runProgram("codex", ["plugin", ...args]);

/** From Codex's config, since its own listings fail once a marketplace's folder is gone. */
export async function registration(): Promise<Registration> {
  const table = <T extends z.ZodMiniType>(entry: T) => z.catch(z.record(z.string(), entry), {});
  const schema = z.object({
    marketplaces: table(z.object({ source: z.optional(z.string()) })),
    plugins: table(z.object({ enabled: z.optional(z.boolean()) })),
    hooks: z.catch(z.object({ state: table(z.unknown()) }), { state: {} }),
  });
  try {
    const config = parse((await nodeSystem().read(configPath())) ?? "", { integersAsBigInt: "asNeeded" });
    const { marketplaces, plugins, hooks } = schema.parse(config);
    return {
      source: marketplaces[MARKETPLACE]?.source,
      plugin: plugins[PLUGIN_ID],
      trust: trustIn(hooks.state),
    };
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    throw new Error(`${configPath()}, line ${error.line}: ${error.message.split("\n", 1)[0]}`);
  }
}

function trustIn(state: Record<string, unknown>): string[] {
  const keys = Object.keys(state);
  const ours = keys.filter((key) => key.startsWith(`${PLUGIN_ID}:`));
  // Deleting each of them would leave the table's heading behind.
  if (ours.length && ours.length === keys.length) return ["hooks.state"];
  return ours.map((key) => `hooks.state.${JSON.stringify(key)}`);
}

export function register(folder: string, { source }: Registration): void {
  if (source && source !== folder) plugin("marketplace", "remove", MARKETPLACE);
  plugin("marketplace", "add", folder);
  plugin("add", PLUGIN_ID);
}

export async function unregister({ source }: Registration): Promise<void> {
  plugin("remove", PLUGIN_ID);
  if (source) plugin("marketplace", "remove", MARKETPLACE);
  // Read again: other hooks may have been trusted while our question was on the screen.
  const { trust } = await registration();
  if (trust.length) await deleteFromConfig(trust);
}
