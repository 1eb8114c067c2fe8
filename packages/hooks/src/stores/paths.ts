import { digestOf } from "@context-guardian/core/internal";
import { dirname, isAbsolute, join, normalize, relative } from "../runtime/path.ts";
import type { System } from "../runtime/system.ts";

type Place = Pick<System, "env" | "home">;

export const PROJECT_CONFIG = ".context-guardian.json";

/** Replaces a leading `~`, which no shell has expanded in a config file or a quoted variable. */
export function expandHome(path: string, home: string): string {
  return path.replace(/^~(?=$|[\\/])/, () => home);
}

export function stateDir({ env, home }: Place): string {
  const own = expandHome(env.CONTEXT_GUARDIAN_HOME ?? "", home);
  // A relative path would scatter state over every folder that an agent works in.
  if (own) return isAbsolute(own) ? normalize(own) : join(home, own);
  return join(ifAbsolute(env.XDG_STATE_HOME) ?? join(home, ".local/state"), "context-guardian");
}

export function temporaryDir({ env }: Place): string {
  return env.TMPDIR || env.TEMP || "/tmp";
}

/** The same machine, with its state in the folder that stands in for a full or read-only state folder. */
export function withSpareFolder<Where extends Place>(place: Where): Where {
  const spare = join(temporaryDir(place), `context-guardian-${digestOf(stateDir(place))}`);
  return { ...place, env: { ...place.env, CONTEXT_GUARDIAN_HOME: spare } };
}

export function userConfigFile({ env, home }: Place): string {
  return join(ifAbsolute(env.XDG_CONFIG_HOME) ?? join(home, ".config"), "context-guardian/config.json");
}

function ifAbsolute(value: string | undefined): string | undefined {
  return value && isAbsolute(value) ? value : undefined;
}

/** An id from a payload as a file name that cannot leave its folder. */
export function safeName(id: string): string {
  return /^\w[\w-]{0,79}$/.test(id) ? id : `id-${digestOf(id)}`;
}

export function sessionsDir(place: Place): string {
  return join(stateDir(place), "sessions");
}

export function sessionDir(place: Place, session: string): string {
  return join(sessionsDir(place), safeName(session));
}

/** The store's key for one agent of a session, which is also its folder under `sessions/`. */
export function contextKey(session: string, agent?: string): string {
  return `${safeName(session)}/${agent ? `agent-${safeName(agent)}` : "main"}`;
}

/** Where what is learned about a project is kept. */
export function projectDir(place: Place, project: string): string {
  return join(stateDir(place), "projects", digestOf(project));
}

export function isInside(folder: string, path: string): boolean {
  const way = relative(folder, path);
  return way !== ".." && !way.startsWith("../") && !isAbsolute(way);
}

/** Whether `path`, which need not exist yet, stays inside `folder` once links are followed. */
export async function reallyInside(system: System, folder: string, path: string): Promise<boolean> {
  const root = await system.realPath(folder);
  for (let part = normalize(path); root && part !== dirname(part); part = dirname(part)) {
    const real = await system.realPath(part);
    if (real) return isInside(root, real);
    // It is there, yet resolves to nothing: a dangling link, which could lead anywhere.
    if (await system.stat(part)) return false;
  }
  return false;
}

/** The worktree that `cwd` is in: the nearest folder with `.git` or our config, short of the home folder. */
export async function findProject(system: System, cwd: string): Promise<string> {
  const start = normalize((await system.realPath(cwd)) ?? cwd);
  const home = normalize(system.home);
  for (let folder = start; folder !== home && folder !== dirname(folder); folder = dirname(folder)) {
    if ((await system.stat(join(folder, ".git"))) || (await system.stat(join(folder, PROJECT_CONFIG))))
      return folder;
  }
  return start;
}
