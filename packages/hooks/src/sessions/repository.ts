import { dirname, join, normalize, resolve } from "../runtime/path.ts";
import type { System } from "../runtime/system.ts";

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
