import type { SearchedEntry } from "@context-guardian/core/internal";
import { readJournal } from "../journal/journal.ts";
import type { System } from "../runtime/system.ts";
import type { Host } from "../state/context.ts";
import { sessionsOf } from "../state/list.ts";
import { loadSessionContext } from "./find-context.ts";

export interface ProjectEntries {
  entries: SearchedEntry[];
  /** A line for each session that could not be read. */
  problems: string[];
}

/** The journals of a project's sessions as one, in order of time. */
export async function projectEntries(
  system: System,
  hosts: Host[],
  project: string,
  host?: string,
): Promise<ProjectEntries> {
  const stored = await sessionsOf(system, project);
  const sessions = stored.filter((each) => each.host === (host ?? each.host));
  // A session that continues another also has its entries. They are listed under the earlier one.
  const unique = new Map<string, SearchedEntry>();
  const problems: string[] = [];
  for (const session of sessions.reverse()) {
    try {
      const context = await loadSessionContext(system, hosts, session);
      for (const entry of (await readJournal(context, { store: false })).entries) {
        if (!unique.has(entry.id)) unique.set(entry.id, { ...entry, session: session.id });
      }
    } catch (error) {
      problems.push(`session ${session.id} was not searched: ${(error as Error).message}`);
    }
  }
  return { entries: [...unique.values()].sort((one, other) => one.at - other.at), problems };
}
