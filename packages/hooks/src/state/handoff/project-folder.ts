import { dirname, join } from "../../runtime/path.ts";
import type { System } from "../../runtime/system.ts";
import { type Session, updateSession } from "../session.ts";

export const PROJECT_FOLDER = ".context-guardian";
const IGNORE_ALL = "*\n";

/** A repository may ship a link or a file under the folder's name, and a link could lead anywhere. */
export async function isPlainFolder(system: System, folder: string): Promise<boolean> {
  return (await system.stat(folder))?.kind === "other" && (await system.realPath(folder)) === folder;
}

export async function ignoresItself(system: System, folder: string): Promise<boolean> {
  const path = join(folder, ".gitignore");
  const file = await system.stat(path);
  return file?.kind === "file" && file.size < 8 && (await system.read(path))?.trim() === IGNORE_ALL.trim();
}

/**
 * Chooses where a session's handoffs go, for a host that lets the model write only under `cwd`. It creates no folder.
 * The names hold a random part, so that no file that came with the repository can pass for a save.
 */
export async function chooseHandoffFolder(system: System, session: Session, cwd: string): Promise<void> {
  const start = (await system.realPath(cwd)) ?? cwd;
  const isFree = async (folder: string) => !(await system.stat(folder));
  const chosen = session.handoffStem && dirname(session.handoffStem);
  if (
    chosen &&
    dirname(chosen) === start &&
    ((await isFree(chosen)) || (await isPlainFolder(system, chosen)))
  )
    return;

  const usual = join(start, PROJECT_FOLDER);
  const mayShare = async () =>
    (await isPlainFolder(system, usual)) &&
    ((await isFree(join(usual, ".gitignore"))) || (await ignoresItself(system, usual)));
  const tag = Math.random().toString(36).slice(2, 10);
  const folder = (await isFree(usual)) || (await mayShare()) ? usual : `${usual}-${tag}`;
  const stale = session.handoffStem;
  // Of parallel hooks, the first one's choice stands.
  await updateSession(system, session, ({ handoffStem }) => ({
    handoffStem: handoffStem === stale ? join(folder, `handoff-${tag}`) : handoffStem,
  }));
}

/** Makes the folder, if the session's handoffs go into the project, so that git never sees one. */
export async function makeHandoffFolder(system: System, { handoffStem }: Session): Promise<void> {
  if (!handoffStem) return;
  const folder = dirname(handoffStem);
  if ((await system.stat(folder)) && !(await isPlainFolder(system, folder))) return;
  await system.create(join(folder, ".gitignore"), IGNORE_ALL);
}
