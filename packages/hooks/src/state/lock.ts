import type { System } from "../runtime/system.ts";

/** A lock is held for one read and one rename. After this long, its holder is taken to be gone. */
const MAX_WAIT_MS = { unknownHolder: 600, liveHolder: 5000 };

export function uniqueToken(system: System): string {
  return `${system.processes?.self ?? 0}-${Math.random().toString(36).slice(2)}`;
}

/**
 * Runs `work` while holding `path`'s lock file. Lock libraries wait two seconds or more for a dead holder and
 * need Node; this one frees a dead holder's lock at once and also runs in the mod.
 * @param patience How many milliseconds to wait for a holder that is alive.
 */
export async function withLock<T>(
  system: System,
  path: string,
  work: () => Promise<T>,
  patience: number = MAX_WAIT_MS.liveHolder,
): Promise<T> {
  const lock = `${path}.lock`;
  // Waiting is counted in sleeps, since the clock may jump.
  let seen = { holder: "", waited: 0 };
  while (!(await system.create(lock, `${uniqueToken(system)} ${system.processes?.space() ?? ""}`))) {
    const holder = (await system.read(lock)) ?? "";
    if (holder !== seen.holder) seen = { holder, waited: 0 };
    if (seen.waited >= maxWaitFor(system, holder, patience)) {
      if (((await system.read(lock)) ?? "") === holder) await system.remove(lock);
      seen.waited = 0;
    }
    const pause = 2 + Math.random() * 10;
    await system.sleep(pause);
    seen.waited += pause;
  }
  try {
    return await work();
  } finally {
    await system.remove(lock);
  }
}

function maxWaitFor({ processes }: System, holder: string, patience: number): number {
  const pid = Number.parseInt(holder, 10);
  if (!pid || !processes) return MAX_WAIT_MS.unknownHolder;
  // The id of a process in another container says nothing here.
  const [, space = processes.space()] = holder.split(" ");
  return space !== processes.space() || processes.isAlive(pid) ? patience : 0;
}
