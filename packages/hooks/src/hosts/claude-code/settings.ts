import * as z from "zod/mini";
import { readSettingsText } from "../../pipeline/limits/host-settings.ts";
import { join } from "../../runtime/path.ts";
import type { System } from "../../runtime/system.ts";
import { settingsKeyFor } from "./models.ts";

/** The host's settings that move its limit. */
export interface CompactionSettings {
  /** `auto` is the model's default, chosen over a number that a weaker setting gives. */
  autoCompactWindow?: number | "auto";
  autoCompactEnabled?: boolean;
}

const MANAGED_FOLDERS = {
  linux: "/etc/claude-code",
  macOS: "/Library/Application Support/ClaudeCode",
  windows: "C:/Program Files/ClaudeCode",
};

export function configDir({ env, home }: System): string {
  return env.CLAUDE_CONFIG_DIR || join(home, ".claude");
}

/** The host's settings files, weakest first. Some of them may not exist. */
export async function settingsFiles(system: System, cwd: string): Promise<string[]> {
  const project = [join(cwd, ".claude/settings.json"), join(cwd, ".claude/settings.local.json")];
  const managed = await Promise.all(
    Object.values(MANAGED_FOLDERS).map((folder) => managedFiles(system, folder).catch(() => [])),
  );
  return [join(configDir(system), "settings.json"), ...project, ...managed.flat()];
}

/** The drop-in files apply after the main one, in alphabetical order. Hidden ones are skipped. */
async function managedFiles(system: System, folder: string): Promise<string[]> {
  if (!(await system.stat(folder))) return [];
  const dropIns = join(folder, "managed-settings.d");
  const names = (await system.list(dropIns).catch(() => [])).filter((name) => /^[^.].*\.json$/.test(name));
  return [join(folder, "managed-settings.json"), ...names.sort().map((name) => join(dropIns, name))];
}

export async function compactionSettings(
  system: System,
  files: string[],
  model = "",
): Promise<CompactionSettings> {
  const layers = await Promise.all(
    files.map((file) => readLayer(system, file, model).catch(() => undefined)),
  );
  const strongest = <Key extends keyof CompactionSettings>(key: Key) =>
    layers.findLast((layer) => layer?.[key] !== undefined)?.[key];
  return {
    autoCompactWindow: strongest("autoCompactWindow"),
    autoCompactEnabled: strongest("autoCompactEnabled"),
  };
}

/** /config writes its switch to the host's own state file, which can run to megabytes. */
export async function isCompactionSwitchedOff(system: System): Promise<boolean> {
  const file = join(system.env.CLAUDE_CONFIG_DIR || system.home, ".claude.json");
  return (await compactionSettings(system, [file])).autoCompactEnabled === false;
}

async function readLayer(
  system: System,
  path: string,
  model: string,
): Promise<CompactionSettings | undefined> {
  const text = await readSettingsText(system, path);
  if (!text?.includes('"autoCompact')) return undefined;
  const autoCompactWindow = z.catch(z.optional(z.union([z.number(), z.literal("auto")])), undefined);
  const { modelSettings = {}, ...general } = z
    .object({
      autoCompactWindow,
      autoCompactEnabled: z.optional(z.boolean()),
      // /autocompact saves here, for one model.
      modelSettings: z.catch(z.optional(z.record(z.string(), z.object({ autoCompactWindow }))), undefined),
    })
    .parse(JSON.parse(text));
  const keys = Object.keys(modelSettings).filter((key) => modelSettings[key]?.autoCompactWindow);
  return { ...general, ...modelSettings[settingsKeyFor(model, keys) ?? ""] };
}

export async function claudeMemRemark(system: System): Promise<string | undefined> {
  const isInstalled = await system.stat(join(configDir(system), "plugins/cache/thedotmack/claude-mem"));
  return (
    isInstalled && "claude-mem has already stored its observations, so the handoff need not repeat them."
  );
}
