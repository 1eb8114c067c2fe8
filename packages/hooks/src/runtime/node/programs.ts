import type { SpawnOptions, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { addAbortSignal, type Readable } from "node:stream";
import { text } from "node:stream/consumers";
import crossSpawn from "cross-spawn";

// Every other program is started from here. On Windows, Node alone cannot run the `.cmd` files that npm installs.
// This module is slow to load, so code that runs at every step imports it only when it needs it.

function withoutWindow<Start>(start: (program: string, args: string[], options: object) => unknown): Start {
  return ((program: string, args: string[], options?: object) =>
    start(program, args, { windowsHide: true, ...options })) as Start;
}

/** As Node's `spawn`, but `args` must be given. */
export const startProgram: typeof spawn = withoutWindow(crossSpawn);
export const startProgramSync: typeof spawnSync = withoutWindow(crossSpawn.sync);

export interface ProgramResult {
  succeeded: boolean;
  stdout: string;
  /** Holds the cause if the program could not be started. */
  stderr: string;
}

/** Runs a program to its end. It never throws. */
export async function resultOfProgram(
  program: string,
  args: string[],
  options: Pick<SpawnOptions, "cwd" | "env"> & { timeout: number },
): Promise<ProgramResult> {
  const { timeout, ...rest } = options;
  // Node's own `timeout` would go on waiting for any process that has inherited the pipes.
  const signal = AbortSignal.timeout(timeout);
  try {
    const child = startProgram(program, args, { ...rest, signal, stdio: ["ignore", "pipe", "pipe"] });
    const read = (pipe: Readable) => text(addAbortSignal(signal, pipe));
    const [[status], stdout, stderr] = await Promise.all([
      once(child, "close"),
      read(child.stdout),
      read(child.stderr),
    ]);
    return { succeeded: status === 0, stdout, stderr };
  } catch (error) {
    return { succeeded: false, stdout: "", stderr: `${error}` };
  }
}
