import { rmdirSync } from "node:fs";
import { basename, dirname, join } from "../../runtime/path.ts";
import type { System } from "../../runtime/system.ts";
import type { Session } from "../session.ts";
import { ignoresItself, isPlainFolder } from "./project-folder.ts";

/** The handoff files that a session has in its project. */
export async function projectHandoffs(system: System, { handoffStem }: Session): Promise<string[]> {
  if (!handoffStem || !(await isPlainFolder(system, dirname(handoffStem)))) return [];
  const names = await system.list(dirname(handoffStem));
  return names
    .filter((name) => name.startsWith(`${basename(handoffStem)}-`) && name.endsWith(".md"))
    .map((name) => join(dirname(handoffStem), name));
}

/** Removes them, and their folder too if all that is left in it is our `.gitignore`. */
export async function removeProjectHandoffs(system: System, session: Session): Promise<void> {
  const folder = session.handoffStem && dirname(session.handoffStem);
  if (!folder || !(await isPlainFolder(system, folder))) return;
  for (const path of await projectHandoffs(system, session)) await system.remove(path);
  if ((await system.list(folder)).length > 1 || !(await ignoresItself(system, folder))) return;
  await system.remove(join(folder, ".gitignore"));
  rmdirSync(folder);
}
