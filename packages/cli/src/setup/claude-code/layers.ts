import { nodeSystem, settingsFiles } from "@context-guardian/hooks/internal";
import * as z from "zod/mini";
import { relevantVariables } from "../environment.ts";
import { attempt, type Finding, ok } from "../finding.ts";
import { jsonOf, readSettings } from "../settings-file.ts";
import { settingsPath } from "./places.ts";

/** What one of the host's settings files says on matters that can silence us. */
export interface Layer {
  file: string;
  disableAllHooks?: boolean;
  allowManagedHooksOnly?: boolean;
  enabledPlugins?: Record<string, unknown>;
  env?: Record<string, unknown>;
  statusLine?: { command: string };
  hooks?: Record<string, Array<{ hooks: Array<{ command?: string }> }>>;
}

const maybe = <T extends z.ZodMiniType>(schema: T) => z.catch(z.optional(schema), undefined);

/** The settings that apply in this folder, weakest first, and whether each file can be read. */
export async function readLayers(): Promise<{ layers: Layer[]; findings: Finding[] }> {
  const handlers = z.array(z.object({ command: z.optional(z.string()) }));
  const schema = z.object({
    disableAllHooks: maybe(z.boolean()),
    allowManagedHooksOnly: maybe(z.boolean()),
    enabledPlugins: maybe(z.record(z.string(), z.unknown())),
    env: maybe(z.record(z.string(), z.unknown())),
    statusLine: maybe(z.object({ command: z.string() })),
    hooks: maybe(z.record(z.string(), z.array(z.object({ hooks: handlers })))),
  });
  const [, ...stronger] = await settingsFiles(nodeSystem(), process.cwd());
  const layers: Layer[] = [];
  const findings: Finding[] = [];
  for (const file of new Set([settingsPath(), ...stronger])) {
    const found = await attempt("Settings", "Correct the file. Until then Claude Code ignores it.", () => {
      const text = readSettings(file);
      if (text === null) return [];
      layers.push({ file, ...schema.parse(JSON.parse(jsonOf(text))) });
      return ok("Settings", file);
    });
    findings.push(...found);
  }
  return { layers, findings };
}

/** The "env" of the settings goes over the shell's. */
export function environmentWith(layers: Layer[]): NodeJS.ProcessEnv {
  return Object.assign({ ...process.env }, ...layers.map(({ env = {} }) => relevantVariables(env)));
}
