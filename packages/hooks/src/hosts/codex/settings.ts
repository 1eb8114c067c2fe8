import { parseArgs } from "node:util";
import { parse } from "smol-toml";
import * as z from "zod/mini";
import { readSettingsText } from "../../pipeline/limits/host-settings.ts";
import { argumentsOf } from "../../runtime/node/processes.ts";
import { basename, join } from "../../runtime/path.ts";
import type { System } from "../../runtime/system.ts";
import type { AgentContext } from "../../state/context.ts";
import { hostFields } from "../../state/session.ts";

/** The settings on Codex's command line that bear on its limit. */
const fields = hostFields(z.object({ hostFlags: z.optional(z.record(z.string(), z.string())) }));

const KEYS = {
  limit: "model_auto_compact_token_limit",
  postTurnPercent: "model_post_turn_compact_threshold_percent",
};

/** The rollout holds neither. Each is Infinity if it is not set. */
export type CompactionSettings = Record<keyof typeof KEYS, number>;

type Table = Record<string, unknown>;

export function codexHome({ env, home }: Pick<System, "env" | "home">): string {
  return env.CODEX_HOME || join(home, ".codex");
}

/** Keeps what Codex's command line says of compaction. On macOS it is too slow to read at each step. */
export async function noteCommandLine({ system, session }: AgentContext): Promise<void> {
  const { values } = parseArgs({
    args: session.pid ? await argumentsOf(session.pid) : [],
    options: {
      profile: { type: "string", short: "p" },
      config: { type: "string", short: "c", multiple: true },
    },
    strict: false,
  });
  const given = [...(values.config ?? []), `profile=${values.profile ?? ""}`].flatMap((setting) => {
    const [, key = "", value] = /^(\w+)\s*=\s*["']?([\w.-]+)/.exec(`${setting}`) ?? [];
    return value && ["profile", ...Object.values(KEYS)].includes(key) ? [[key, value]] : [];
  });
  if (given.length || fields.of(session).hostFlags)
    await fields.update(system, session, { hostFlags: Object.fromEntries(given) });
}

export async function compactionSettings({ system, session }: AgentContext): Promise<CompactionSettings> {
  const flags: Table = fields.of(session).hostFlags ?? {};
  const read = (folder: string, name = "config.toml") => readTable(system, join(folder, name));
  const user = await read(codexHome(system));
  const profile = basename(`${flags.profile ?? user.profile ?? ""}`);
  const strongestFirst = [
    profile ? await read(codexHome(system), `${profile}.config.toml`) : {},
    // Older versions keep profiles in the user's file.
    (user.profiles as Record<string, Table> | undefined)?.[profile] ?? {},
    user,
    await read("/etc/codex"),
  ];
  const folders = [...new Set([session.project, session.cwd])];
  const ofProject = await Promise.all(folders.map((folder) => read(join(folder, ".codex"))));

  const setting = (key: string) => {
    // Zero switches a setting off.
    const valueIn = (table: Table = {}) =>
      Math.max(0, Number(`${table[key]}`.replaceAll("_", ""))) || Infinity;
    if (key in flags) return valueIn(flags);
    // Codex ignores an untrusted project's file, so the lower figure is the safe guess.
    return Math.min(...[strongestFirst.find((table) => table[key] !== undefined), ...ofProject].map(valueIn));
  };
  return { limit: setting(KEYS.limit), postTurnPercent: setting(KEYS.postTurnPercent) };
}

/** A file that cannot be read is Codex's to complain about. One that says nothing of compaction is not parsed. */
async function readTable(system: System, path: string): Promise<Table> {
  try {
    const text = await readSettingsText(system, path);
    return text && /_compact_|profile/.test(text) ? parse(text) : {};
  } catch {
    return {};
  }
}
