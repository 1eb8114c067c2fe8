// Where a project, its repository and the user's own files are.
import { dirname, isAbsolute, join, normalize, relative, resolve } from "./path.ts";
import type { System } from "./system.ts";

type Place = Pick<System, "env" | "home">;

export const PROJECT_CONFIG = ".context-guardian.json";

/** Replaces a leading `~`, which no shell has expanded in a config file or a quoted variable. */
export function expandHome(path: string, home: string): string {
  return path.replace(/^~(?=$|[\\/])/, () => home);
}

export function temporaryDir({ env }: Place): string {
  return env.TMPDIR || env.TEMP || "/tmp";
}

export function userConfigFile({ env, home }: Place): string {
  return join(ifAbsolute(env.XDG_CONFIG_HOME) ?? join(home, ".config"), "context-guardian/config.json");
}

export function ifAbsolute(value: string | undefined): string | undefined {
  return value && isAbsolute(value) ? value : undefined;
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

/**
 * What the worktrees of one repository have in common: the path of its main `.git` folder. Outside a repository
 * it is `project` itself. It reads git's files, since starting git would double the cost of a hook.
 */
export async function findRepository(system: System, project: string): Promise<string> {
  const home = normalize(system.home);
  for (let folder = project; folder !== home && folder !== dirname(folder); folder = dirname(folder)) {
    const dotGit = join(folder, ".git");
    const found = await system.stat(dotGit);
    if (!found) continue;
    const shared = found.kind === "file" ? await followGitFile(system, dotGit) : dotGit;
    return (await system.realPath(shared)) ?? shared;
  }
  return project;
}

/** In a linked worktree or a submodule, `.git` is a file that names the real folder. */
async function followGitFile(system: System, dotGit: string): Promise<string> {
  const named = /^gitdir: (.+)/.exec((await system.read(dotGit)) ?? "")?.[1];
  if (!named) return dotGit;
  const own = resolve(dirname(dotGit), named.trim());
  const pointer = join(own, "commondir");
  const shared = (await system.stat(pointer))?.kind === "file" ? await system.read(pointer) : undefined;
  return shared ? resolve(own, shared.trim()) : own;
}
