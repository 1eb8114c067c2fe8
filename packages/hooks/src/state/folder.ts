// The layout of the state folder. While it is full or read-only, a session is kept in a spare one with the same
// layout. Code outside `state/` asks for a file by its name, and never sees which of the two folders holds it.
import { digestOf, oneLine } from "@context-guardian/core/internal";
import { isAbsolute, join, normalize } from "../runtime/path.ts";
import { expandHome, ifAbsolute, isInside, temporaryDir } from "../runtime/project.ts";
import type { System } from "../runtime/system.ts";

type Place = Pick<System, "env" | "home" | "inSpareFolder">;

/** All that we keep there. CONTEXT_GUARDIAN_HOME may name a folder that holds other things too. */
export const FOLDERS = [
  "sessions",
  "projects",
  "pins",
  "limits",
  "claims",
  "runs",
  "reports",
  "cache",
] as const;
export const FILES = [
  "session-index.json",
  "forgotten.json",
  "errors.log",
  "hinted-statusline",
  "hinted-statusline-headless",
] as const;

/** The folder that the user has chosen, or the usual one. A host may not let its model write under the host's own. */
export function stateDir({ env, home }: Place): string {
  const own = expandHome(env.CONTEXT_GUARDIAN_HOME ?? "", home);
  // A relative path would scatter state over every folder that an agent works in.
  if (own) return isAbsolute(own) ? normalize(own) : join(home, own);
  return join(ifAbsolute(env.XDG_STATE_HOME) ?? join(home, ".local/state"), "context-guardian");
}

function spareDir(place: Place): string {
  return join(temporaryDir(place), `context-guardian-${digestOf(stateDir(place))}`);
}

/** The one of the two folders that is in use for this system. */
export function rootOf(place: Place): string {
  return place.inSpareFolder ? spareDir(place) : stateDir(place);
}

export function inFolder<Where extends Place>(place: Where, which: "usual" | "spare"): Where {
  return { ...place, inSpareFolder: which === "spare" };
}

/** The system for each folder that is there: the spare one first, since its copy of a session is the later. */
export function eachFolder(system: System): System[] {
  const usual = inFolder(system, "usual");
  return system.isOwnFolder?.(spareDir(system)) ? [inFolder(system, "spare"), usual] : [usual];
}

/** The system whose folder holds this session now. */
export async function systemOf(system: System, session: string): Promise<System> {
  // Anyone may create a folder of that name in a shared temporary folder, to read our state or to plant some.
  const isMoved =
    system.isOwnFolder && (await hasSpareCopy(system, session)) && system.isOwnFolder(spareDir(system));
  return inFolder(system, isMoved ? "spare" : "usual");
}

async function hasSpareCopy(system: System, session: string): Promise<boolean> {
  return !!(await system.stat(sessionDir(inFolder(system, "spare"), session)).catch(() => undefined));
}

/** Whether a session is stored, and in the usual folder. */
export async function isInUsualFolder(system: System, session: string): Promise<boolean> {
  const stored = system.stat(sessionPath(inFolder(system, "usual"), session, "session.json"));
  const [isStored, isMoved] = await Promise.all([
    stored.catch(() => undefined),
    hasSpareCopy(system, session),
  ]);
  return !!isStored && !isMoved;
}

export function isStatePath(place: Place, path: string): boolean {
  return isInside(stateDir(place), path) || isInside(spareDir(place), path);
}

/** A file or folder at the top, or with `name`, a file in such a folder. */
export function statePath(place: Place, top: (typeof FOLDERS | typeof FILES)[number], name = ""): string {
  return join(rootOf(place), top, name);
}

/** A file about one project. */
export function projectPath(place: Place, project: string, name: string): string {
  return statePath(place, "projects", `${digestOf(project)}/${name}`);
}

/** An id from a payload as a file name that cannot leave its folder. */
export function safeName(id: string): string {
  return /^\w[\w-]{0,79}$/.test(id) ? id : `id-${digestOf(id)}`;
}

export function sessionDir(place: Place, session: string): string {
  return statePath(place, "sessions", safeName(session));
}

/** A file about one session. `place` must be that of the session's context. */
export function sessionPath(place: Place, session: string, name: string): string {
  return join(sessionDir(place, session), name);
}

/** Gives the places of the head of a session's journal, which changes whenever that does. Quick for thousands. */
export function headPathsIn(system: System): (session: string) => string[] {
  const folders = eachFolder(system).map((each) => statePath(each, "sessions"));
  return (session) => folders.map((folder) => `${folder}/${contextKey(session)}/checkpoint.json`);
}

export async function agentDir(system: System, session: string, agent?: string): Promise<string> {
  return statePath(await systemOf(system, session), "sessions", contextKey(session, agent));
}

/** A file about one agent of a session. */
export function agentPath({ dir }: { dir: string }, name: string): string {
  return join(dir, name);
}

/** The store's key for one agent of a session, which is also its folder under `sessions/`. */
export function contextKey(session: string, agent?: string): string {
  return `${safeName(session)}/${agent ? `agent-${safeName(agent)}` : "main"}`;
}

/** Past this many bytes the error log starts again. */
export const MAX_LOG: number = 256 * 1024;

/** One line of the log: an ISO time, a space, the cause. */
export function errorLine(error: unknown): string {
  return `${new Date().toISOString()} ${oneLine(String(error), 600)}\n`;
}
