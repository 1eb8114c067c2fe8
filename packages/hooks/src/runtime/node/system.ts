import {
  closeSync,
  lstatSync,
  mkdirSync,
  openSync,
  readdirSync,
  readFileSync,
  realpathSync,
  renameSync,
  unlinkSync,
  writeFileSync,
} from "node:fs";
import { dirname, normalize } from "../path.ts";
import type { System } from "../system.ts";
import { retryWhileBusy } from "./busy.ts";
import { logError } from "./error-log.ts";
import { homeOf } from "./home.ts";
import { startOf } from "./processes.ts";

/** Runs a file operation, giving `fallback` if it fails with one of `codes`. */
function unless<T, F>(codes: string[], fallback: F, operation: () => T): T | F {
  try {
    return operation();
  } catch (error) {
    if (codes.includes((error as NodeJS.ErrnoException).code ?? "")) return fallback;
    throw error;
  }
}

const MISSING = ["ENOENT", "ENOTDIR", "ELOOP"];

function createFile(path: string, text: string): boolean {
  const file = unless(["EEXIST"], undefined, () => openSync(path, "wx", 0o600));
  if (file === undefined) return false;
  try {
    writeFileSync(file, text);
    return true;
  } catch (error) {
    // On a full disk the empty file would stay, and an empty lock makes every later hook wait.
    unlinkSync(path);
    throw error;
  } finally {
    closeSync(file);
  }
}

export function isAlive(pid: number): boolean {
  return unless(["ESRCH"], false, () => unless(["EPERM"], true, () => process.kill(pid, 0)));
}

/** The calls are synchronous: a hook has nothing else to do, and starting the thread pool costs more than they do. */
export function nodeSystem(env: NodeJS.ProcessEnv = process.env): System {
  // An exception costs more than a second system call, and most of the files that a step looks for are absent.
  const lstat = (path: string) =>
    unless(MISSING, undefined, () => lstatSync(path, { throwIfNoEntry: false }));
  const system: System = {
    env,
    home: homeOf(env),
    processes: { self: process.pid, isAlive, startOf },
    async stat(path) {
      const file = lstat(path);
      return file && { kind: file.isFile() ? "file" : "other", size: file.size, modifiedAt: file.mtimeMs };
    },
    realPath: async (path) => unless(MISSING, undefined, () => normalize(realpathSync.native(path))),
    read: async (path) =>
      lstat(path) && unless(MISSING, undefined, () => new TextDecoder().decode(readFileSync(path))),
    list: async (path) => unless(MISSING, [], () => readdirSync(path)),
    async create(path, text) {
      mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
      return retryWhileBusy(() => createFile(path, text));
    },
    rename: async (from, to) => retryWhileBusy(() => renameSync(from, to)),
    remove: async (path) => retryWhileBusy(() => unless(MISSING, undefined, () => unlinkSync(path))),
    sleep: (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds)),
    log: async (error) => logError(system, error),
  };
  return system;
}
