import { oneLine } from "@context-guardian/core/internal";
import { stateDir } from "../stores/paths.ts";
import { join } from "./path.ts";
import type { System } from "./system.ts";

/** Past this many bytes the log starts again. */
export const MAX_LOG: number = 256 * 1024;

export function errorLog(system: System): string {
  return join(stateDir(system), "errors.log");
}

/** One line of the log: an ISO time, a space, the cause. */
export function errorLine(error: unknown): string {
  return `${new Date().toISOString()} ${oneLine(String(error), 600)}\n`;
}
