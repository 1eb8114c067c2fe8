import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import type { Sandbox } from "./sandbox.ts";
import { NODE } from "./versions.ts";

export const ROOT: string = fileURLToPath(new URL("../..", import.meta.url));
export const PLUGIN: string = `${ROOT}packages/skill`;
export const CLI: string = `${ROOT}packages/cli/dist/context-guardian.cjs`;

export interface Outcome {
  status: number | null;
  stdout: string;
  stderr: string;
}

export type Running = Promise<Outcome> & { child: ChildProcess };

export interface StartOptions {
  env?: Record<string, string>;
  cwd?: string;
  stdin?: string;
}

/** Starts a program inside the sandbox, which ends it on disposal if it is still running. */
export function start(box: Sandbox, file: string, args: string[], options: StartOptions = {}): Running {
  const child = spawn(file, args, { cwd: options.cwd ?? box.project, env: { ...box.env, ...options.env } });
  box.defer(() => child.kill("SIGKILL"));
  child.stdin.on("error", () => {}).end(options.stdin);
  const outcome = Promise.all([once(child, "exit"), text(child.stdout), text(child.stderr)]).then(
    ([[status], stdout, stderr]) => ({ status, stdout, stderr }),
  );
  return Object.assign(outcome, { child });
}

/** Runs the built `context-guardian` command. */
export function cli(box: Sandbox, args: string[], options?: StartOptions): Running {
  return start(box, NODE, [CLI, ...args], options);
}

export async function until<T>(what: string, probe: () => T, seconds = 60): Promise<NonNullable<T>> {
  for (const deadline = Date.now() + seconds * 1000; Date.now() < deadline; await sleep(50)) {
    const found = probe();
    if (found) return found;
  }
  throw new Error(`Gave up waiting for ${what}`);
}
