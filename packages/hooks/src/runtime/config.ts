import { type Layer, oneLine, type Resolved, resolvePolicy } from "@context-guardian/core/internal";
import { join } from "./path.ts";
import { PROJECT_CONFIG, reallyInside, userConfigFile } from "./project.ts";
import type { System } from "./system.ts";

const MAX_CONFIG = 64 * 1024;
const MAX_DEPTH = 16;

const number = (text: string) => (/^\d+$/.test(text) ? Number(text) : text);

/** How each variable becomes a setting. */
const VARIABLES: Record<string, (text: string) => object> = {
  CONTEXT_GUARDIAN_ENABLED: (text) => ({
    enabled: /^(1|true|on|yes)$/i.test(text) || (/^(0|false|off|no)$/i.test(text) ? false : text),
  }),
  CONTEXT_GUARDIAN_THRESHOLDS: (text) => {
    const [headsUp, windDown, emergency, ...rest] = text.split(",");
    return { thresholds: emergency === undefined || rest.length ? text : { headsUp, windDown, emergency } };
  },
  CONTEXT_GUARDIAN_REMINDERS: (reminders) => ({ reminders }),
  CONTEXT_GUARDIAN_AFTER_HANDOFF: (afterHandoff) => ({ afterHandoff }),
  CONTEXT_GUARDIAN_MAX_ROTATIONS: (text) => ({ maxRotations: number(text) }),
  CONTEXT_GUARDIAN_COMPACTION: (compaction) => ({ compaction }),
  CONTEXT_GUARDIAN_LIMIT: (text) => ({ limit: number(text) }),
  CONTEXT_GUARDIAN_WINDOW: (text) => ({ window: number(text) }),
  CONTEXT_GUARDIAN_HANDOFF_PATH: (path) => ({ handoff: { path } }),
};

export const CONFIG_VARIABLES: string[] = Object.keys(VARIABLES);

/** The user's file, then the project's, then variables. A mistake is reported, and costs only its own key. */
export async function loadPolicy(system: System, project: string): Promise<Resolved> {
  const unreadable: string[] = [];
  const fileLayer = async (source: string, isProject: boolean): Promise<Layer[]> => {
    try {
      if (!(await system.stat(source))) return [];
      if (isProject && !(await reallyInside(system, project, source)))
        throw new Error("links out of the project");
      const value = await readConfig(system, source);
      if (isDeeperThan(MAX_DEPTH, value))
        throw new Error(`is nested deeper than the limit of ${MAX_DEPTH} levels`);
      return [{ source, value, project: isProject }];
    } catch (error) {
      unreadable.push(`${source}: ${oneLine((error as Error).message)}`);
      return [];
    }
  };
  const files = await Promise.all([
    fileLayer(userConfigFile(system), false),
    fileLayer(join(project, PROJECT_CONFIG), true),
  ]);
  const variables = Object.entries(VARIABLES).flatMap(([source, toSetting]) => {
    const text = system.env[source]?.trim();
    return text ? { source, value: toSetting(text) } : [];
  });
  const { policy, mistakes } = resolvePolicy([...files.flat(), ...variables]);
  return { policy, mistakes: [...unreadable, ...mistakes.map((mistake) => oneLine(mistake, 600))] };
}

async function readConfig(system: System, path: string): Promise<unknown> {
  const file = await system.stat((await system.realPath(path)) ?? path);
  if (file?.kind !== "file") throw new Error("is not a regular file");
  if (file.size > MAX_CONFIG) throw new Error("is over the limit of 64 KB");
  const text = (await system.read(path))?.trim() || "{}";
  try {
    return JSON.parse(text);
  } catch (error) {
    throw new Error(
      `is not valid JSON (UTF-8, no comments, no trailing commas): ${(error as Error).message}`,
    );
  }
}

function isDeeperThan(levels: number, value: unknown): boolean {
  if (typeof value !== "object" || value === null) return false;
  return levels === 0 || Object.values(value).some((inner) => isDeeperThan(levels - 1, inner));
}
