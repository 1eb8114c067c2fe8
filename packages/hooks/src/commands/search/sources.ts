// The sessions of a repository: those that we store, and those that only their hosts do.
import { statSync } from "node:fs";
import {
  entriesIn,
  type JournalEntry,
  replay,
  resumedBy,
  withoutOurWords,
} from "@context-guardian/core/internal";
import * as z from "zod/mini";
import { journalOf } from "../../pipeline/journal.ts";
import { dirname, join, normalize, resolve } from "../../runtime/path.ts";
import { findProject, findRepository, isInside } from "../../runtime/project.ts";
import type { System } from "../../runtime/system.ts";
import type { AgentContext, Host, PastSession } from "../../state/context.ts";
import { jsonFile, writeAtomically } from "../../state/files.ts";
import { eachFolder, headPathsIn, safeName } from "../../state/folder.ts";
import { sessionsOfRepository } from "../../state/list.ts";
import { unstoredContext } from "../../state/open-context.ts";
import { pastSessionsPath } from "../../state/search-cache.ts";
import type { Session } from "../../state/session.ts";
import { storedNames } from "../../state/session-index.ts";
import { loadSessionContext } from "../find-context.ts";

/** One session that can be searched. */
export interface Source {
  id: string;
  /** Its id as a file name. */
  name: string;
  host: string;
  activeAt: number;
  /** Changes whenever its entries may have. */
  stamp(): string;
  open(): Promise<AgentContext>;
}

/** The latest first. @param problems Gets a line for each host whose sessions could not be listed. */
export async function sourcesOf(
  system: System,
  hosts: Host[],
  place: Required<Pick<Session, "project" | "repository">>,
  problems: string[],
): Promise<Source[]> {
  // A worktree's path may have been another repository's before. One without git is its own repository.
  const stored = (await sessionsOfRepository(system, place)).filter(({ repository, project }) =>
    [undefined, place.repository, project].includes(repository),
  );
  const headPaths = headPathsIn(system);
  const sources = stored.map((session): Source => {
    const { id, host, activeAt, transcript } = session;
    const stamp = () => [activeAt, ...[...headPaths(id), transcript].map(stampOf)].join();
    return {
      id,
      name: safeName(id),
      host,
      activeAt,
      stamp,
      open: () => loadSessionContext(system, hosts, session),
    };
  });

  const isOurs = await repositoryTest(system, place.repository, stored);
  const taken = new Set((await Promise.all(eachFolder(system).map(storedNames))).flat());
  // A host may go on with a session in a new file, which leads to the earlier ones.
  const past = (await pastSessions(system, hosts, problems)).sort(
    (one, other) => other.activeAt - one.activeAt,
  );
  for (const { id, cwd, transcript, activeAt, host } of past) {
    const name = safeName(id);
    if (taken.has(name) || !(await isOurs(cwd))) continue;
    taken.add(name);
    const open = () => unstoredContext(system, host, cwd, transcript);
    sources.push({ id, name, host: host.name, activeAt, stamp: () => `${activeAt}`, open });
  }
  return sources.sort((one, other) => other.activeAt - one.activeAt);
}

/** A session's own entries, without those of the sessions that it continues, and the first session of its task. */
export async function readSource(
  context: AgentContext,
): Promise<{ entries: JournalEntry[]; first?: string }> {
  // A write would make an old session look recent.
  const journal = journalOf(context).draft();
  const { lasting } = await journal.update();
  const entries = entriesIn(replay(await journal.ownLines()).lines).flatMap(withoutPastedRecord);
  return { entries, first: lasting.continues[0] };
}

/** A record is a copy of another session's entries, and may hold one that has been forgotten since. */
function withoutPastedRecord(entry: JournalEntry): JournalEntry | [] {
  const copied = entry.kind !== "command" && resumedBy(entry.text);
  if (!copied) return entry;
  const text = withoutOurWords(entry.text, [copied]);
  return text ? { ...entry, text } : [];
}

export function stampOf(path: string): string {
  const file = statSync(path, { throwIfNoEntry: false });
  return file ? `${file.size}@${file.mtimeMs}` : "";
}

/** Whether work in a folder was work on this repository. A folder that is gone counts if it was in a worktree. */
async function repositoryTest(
  system: System,
  repository: string,
  stored: Session[],
): Promise<(cwd: string) => Promise<boolean>> {
  const worktrees = new Set(stored.flatMap(({ project, worktree = project }) => [project, worktree]));
  // git keeps these until it prunes them.
  for (const name of await system.list(join(repository, "worktrees"))) {
    const own = join(repository, "worktrees", name);
    const dotGit = await system.read(join(own, "gitdir")).catch(() => undefined);
    if (dotGit) worktrees.add(dirname(resolve(own, dotGit.trim())));
  }
  // A folder without git, such as the home folder, has other projects below it.
  const hasGit = !worktrees.has(repository);
  const test = async (cwd: string) =>
    (await findRepository(system, await findProject(system, cwd))) === repository ||
    (hasGit && !(await system.stat(cwd)) && [...worktrees].some((each) => isInside(each, normalize(cwd))));
  const known = new Map<string, boolean>();
  return async (cwd) => {
    if (!known.has(cwd)) known.set(cwd, await test(cwd).catch(() => false));
    return !!known.get(cwd);
  };
}

const listingSchema = () =>
  z.object({
    version: z.literal(1),
    /** By the path of a host's file. Checking each of thousands would cost more than it saves. */
    files: z.custom<Record<string, { stamp: string; sessions: Required<PastSession>[] }>>(Boolean),
  });

/** Every session in the hosts' own files. A file is opened only if it has changed since the last search. */
async function pastSessions(
  system: System,
  hosts: Host[],
  problems: string[],
): Promise<Array<Required<PastSession> & { host: Host }>> {
  const path = pastSessionsPath(system);
  const known = (await jsonFile(system, path, listingSchema).read())?.files ?? {};
  const files: typeof known = {};
  const found: Array<Required<PastSession> & { host: Host }> = [];
  for (const host of hosts) {
    const noteProblem = (error: Error) =>
      void problems.push(`not all of ${host.name}'s sessions were listed: ${error.message}`);
    const list = async () => host.past?.files(system);
    for (const file of (await list().catch(noteProblem)) ?? []) {
      const stamp = stampOf(file);
      const read = async () => {
        const { mtimeMs } = statSync(file);
        const sessions = (await host.past?.sessionsIn(file, system)) ?? [];
        return { stamp, sessions: sessions.map((session) => ({ activeAt: mtimeMs, ...session })) };
      };
      const listed = known[file]?.stamp === stamp ? known[file] : stamp && (await read().catch(noteProblem));
      if (!listed) continue;
      files[file] = listed;
      for (const session of listed.sessions) found.push({ ...session, host });
    }
  }
  const isSame = Object.keys({ ...known, ...files }).every((file) => known[file] === files[file]);
  if (!isSame) await writeAtomically(system, path, JSON.stringify({ version: 1, files })).catch(system.log);
  return found;
}
