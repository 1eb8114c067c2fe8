import * as z from "zod/mini";
import { join } from "../../runtime/path.ts";
import type { System } from "../../runtime/system.ts";

/** The host's settings that move its limit. */
export interface CompactionSettings {
  autoCompactWindow?: number;
  autoCompactEnabled?: boolean;
}

const MANAGED = [
  "/etc/claude-code/managed-settings.json",
  "/Library/Application Support/ClaudeCode/managed-settings.json",
  "C:/Program Files/ClaudeCode/managed-settings.json",
];
const MAX_SETTINGS = 4 * 1024 * 1024;

export function configDir({ env, home }: System): string {
  return env.CLAUDE_CONFIG_DIR || join(home, ".claude");
}

/** The host's settings files, weakest first. */
export function settingsFiles(system: System, cwd: string): string[] {
  const own = [join(cwd, ".claude/settings.json"), join(cwd, ".claude/settings.local.json")];
  return [join(configDir(system), "settings.json"), ...own, ...MANAGED];
}

export async function compactionSettings(system: System, files: string[]): Promise<CompactionSettings> {
  const layers = await Promise.all(files.map((file) => readLayer(system, file).catch(() => undefined)));
  return Object.assign({}, ...layers);
}

/** /config writes its switch to the host's own state file, which can run to megabytes. */
export async function isCompactionSwitchedOff(system: System): Promise<boolean> {
  const file = join(system.env.CLAUDE_CONFIG_DIR || system.home, ".claude.json");
  return (await compactionSettings(system, [file])).autoCompactEnabled === false;
}

async function readLayer(system: System, path: string): Promise<CompactionSettings | undefined> {
  let file = await system.stat(path);
  if (file?.kind === "other") file = await system.stat((await system.realPath(path)) ?? path);
  const text = file?.kind === "file" && file.size <= MAX_SETTINGS ? await system.read(path) : undefined;
  if (!text?.includes('"autoCompact')) return undefined;
  const schema = z.object({
    autoCompactWindow: z.optional(z.number()),
    autoCompactEnabled: z.optional(z.boolean()),
  });
  return schema.safeParse(JSON.parse(text)).data;
}

export async function claudeMemRemark(system: System): Promise<string | undefined> {
  const isInstalled = await system.stat(join(configDir(system), "plugins/cache/thedotmack/claude-mem"));
  return (
    isInstalled && "claude-mem has already stored its observations, so the handoff need not repeat them."
  );
}
