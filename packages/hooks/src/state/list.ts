import { digestOf } from "@context-guardian/core/internal";
import { findRepository } from "../runtime/project.ts";
import type { System } from "../runtime/system.ts";
import { eachFolder, safeName, statePath } from "./folder.ts";
import { type ListedSession, readListedSession } from "./liveness.ts";
import { type Session, worksIn } from "./session.ts";
import { type IndexEntry, readIndex, storedNames } from "./session-index.ts";

// Each list has the latest session first, and leaves out those of a newer release.

/** How many sessions a hook reads when it looks for earlier work. The others count since the index may be behind. */
const MAX_CANDIDATES = { open: 20, others: 5 };
const JUST_CLEARED = 10_000;

/** The sessions of one worktree, or of all. */
export async function sessionsOf(system: System, project?: string): Promise<ListedSession[]> {
  if (project === undefined) return listIn(system, storedNames);
  // A session may have moved here from another worktree since it was indexed.
  return (await sessionsOfRepository(system, { project })).filter((session) => worksIn(session, project));
}

/** The sessions of all the worktrees of a project's repository, including worktrees that have been removed. */
export async function sessionsOfRepository(
  system: System,
  place: Pick<Session, "project" | "repository">,
): Promise<ListedSession[]> {
  const own = digestOf(place.project);
  const repository = digestOf(place.repository ?? (await findRepository(system, place.project)));
  const isOwn = (entry: IndexEntry) => entry.repository === repository || entry.project === own;
  return listIn(system, async (folder) => namesOf((await readIndex(folder)).filter(isOwn)));
}

/** The sessions, of any project, whose id starts with `prefix`. */
export async function sessionsStartingWith(system: System, prefix: string): Promise<ListedSession[]> {
  // An id that is no safe file name is stored under a digest.
  const mayMatch = (name: string) => name.startsWith(prefix) || name.startsWith("id-");
  const sessions = await listIn(system, async (folder) => (await storedNames(folder)).filter(mayMatch));
  return sessions.filter(({ id }) => id.startsWith(prefix));
}

/**
 * The few other sessions that a starting one may go on from, however many are stored: the latest of its host's
 * process and of its worktree, above all those that are running or have work to offer.
 */
export function candidateSessions(system: System, session: Session): Promise<ListedSession[]> {
  return listIn(system, async (folder) => candidatesIn(await readIndex(folder), session));
}

function candidatesIn(index: IndexEntry[], session: Session): string[] {
  const [own, project] = [safeName(session.id), digestOf(session.project)];
  const others = index.filter(({ name }) => name !== own);
  const latest = (entries: IndexEntry[], count: number) =>
    entries.sort((one, other) => other.writtenAt - one.writtenAt).slice(0, count);
  const best = (entries: IndexEntry[]) => [
    ...latest(
      entries.filter(({ open }) => open),
      MAX_CANDIDATES.open,
    ),
    ...latest(
      entries.filter(({ open }) => !open),
      MAX_CANDIDATES.others,
    ),
  ];
  const ofProcess = best(session.pid ? others.filter(({ pid }) => pid === session.pid) : []);
  const ofProject = best(others.filter((entry) => entry.project === project || entry.worktree === project));
  return namesOf([...ofProcess, ...ofProject]);
}

/** /clear changes the session's id. The host's process is the link between the two. */
export function findPreviousSession(
  session: Session,
  candidates: ListedSession[],
): ListedSession | undefined {
  const others = candidates.filter(({ resumed }) => !resumed);
  if (session.pid) return others.find(({ pid }) => pid === session.pid);
  // Older hosts do not name their process. Then it must be the only session that was cleared a moment ago.
  const justCleared = others.filter(
    ({ project, ended }) =>
      project === session.project && ended?.reason === "clear" && Date.now() - ended.at < JUST_CLEARED,
  );
  return justCleared.length === 1 ? justCleared[0] : undefined;
}

/** What is written when a session is added, removed or opened again. */
export function listPaths(system: System): string[] {
  return eachFolder(system).flatMap((each) => [
    statePath(each, "sessions"),
    statePath(each, "session-index.json"),
  ]);
}

function namesOf(entries: IndexEntry[]): string[] {
  return entries.map(({ name }) => name);
}

/** The sessions that `choose` names in each folder. The copy that a moved session left behind is out of date. */
async function listIn(
  system: System,
  choose: (folder: System) => Promise<string[]>,
): Promise<ListedSession[]> {
  const sessions = new Map<string, ListedSession>();
  for (const folder of eachFolder(system)) {
    for (const name of await choose(folder)) {
      const session = sessions.has(name) ? undefined : await readListedSession(folder, name);
      if (session) sessions.set(name, session);
    }
  }
  return [...sessions.values()].sort((one, other) => other.activeAt - one.activeAt);
}
