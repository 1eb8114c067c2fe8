import type { System } from "../../runtime/system.ts";
import type { Host } from "../../state/context.ts";
import { listPaths } from "../../state/list.ts";
import { findListedSession, isLive, isRunning } from "../../state/liveness.ts";
import { loadSessionContext } from "../find-context.ts";
import { stampOf } from "../search/sources.ts";
import type { TaskRow } from "./overview.ts";

/**
 * A text that changes when a list of these tasks may have. It costs a few looks at files for each task that can
 * still change, and nothing for the others, however many are stored.
 */
export async function stampOfTasks(system: System, hosts: Host[], rows: TaskRow[]): Promise<string> {
  const stamps: unknown[] = listPaths(system).map(stampOf);
  for (const { session: id } of rows.filter(
    ({ state }) => state === "running" || state === "blocked" || state === "stopped",
  )) {
    const session = await findListedSession(system, id);
    if (!session) continue;
    stamps.push(session, stampOf(session.transcript), session.run && isRunning(system, session.run.runner));
    if (!isLive(system, session)) continue;
    const context = await loadSessionContext(system, hosts, session);
    stamps.push("live", await context.host.openDialog?.(context, []));
  }
  return JSON.stringify(stamps);
}
