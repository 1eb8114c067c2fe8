import { openCheckpoint } from "@context-guardian/core/internal";
import type { System } from "../runtime/system.ts";
import { stateStore } from "../stores/file.ts";
import { contextKey } from "../stores/paths.ts";
import { sessionsOf, sessionsOfRepository } from "./list.ts";
import type { ListedSession } from "./liveness.ts";

/**
 * A repository's sessions, and those of other projects that share work with them because one has continued the
 * other. It opens every stored session, so it is no job for a hook.
 */
export async function sessionsLinkedTo(system: System, project: string): Promise<ListedSession[]> {
  const own = new Set((await sessionsOfRepository(system, { project })).map(({ id }) => id));
  const chains: Array<{ session: ListedSession; ids: string[] }> = [];
  for (const session of await sessionsOf(system))
    chains.push({ session, ids: [session.id, ...(await continuedBy(system, session))] });
  const linked = new Set(chains.flatMap(({ session, ids }) => (own.has(session.id) ? ids : [])));
  return chains.flatMap(({ session, ids }) => (ids.some((id) => linked.has(id)) ? session : []));
}

async function continuedBy(system: System, { id }: ListedSession): Promise<string[]> {
  try {
    return openCheckpoint(await stateStore(system).read(contextKey(id), "checkpoint")).continues;
  } catch {
    return [];
  }
}
