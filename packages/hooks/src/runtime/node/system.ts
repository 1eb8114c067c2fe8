import {
  closeSync,
  fsyncSync,
  lstatSync,
  mkdirSync,
  openSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  realpathSync,
  renameSync,
  unlinkSync,
  writeFileSync,
} from "node:fs";
import { dirname, normalize } from "../path.ts";
import type { System } from "../system.ts";
import { retryWhileBusy } from "./busy.ts";
import { homeOf } from "./home.ts";
import { startOf } from "./processes.ts";
import { writingTo } from "./write-failure.ts";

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

function changing<T>(path: string, change: () => T): T {
  return writingTo(path, () => retryWhileBusy(change));
}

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

/** Windows cannot flush a folder, nor a file that is open only for reading. */
function flush(path: string): void {
  unless([...MISSING, "EISDIR", "EPERM", "EINVAL"], undefined, () => {
    const file = openSync(path, process.platform === "win32" ? "r+" : "r");
    try {
      fsyncSync(file);
    } finally {
      closeSync(file);
    }
  });
}

let space: string | undefined;

/** Linux alone has process namespaces. Two machines that share a drive differ in their boot. */
function processSpace(): string {
  space ??= unless(
    [...MISSING, "EACCES"],
    "",
    () =>
      readFileSync("/proc/sys/kernel/random/boot_id", "utf8").slice(0, 8) + readlinkSync("/proc/self/ns/pid"),
  );
  return space;
}

/** The calls are synchronous: a hook has nothing else to do, and starting the thread pool costs more than they do. */
export function systemOnNode(
  env: NodeJS.ProcessEnv,
  log: (system: System, error: unknown) => undefined,
): System {
  // An exception costs more than a second system call, and most of the files that a step looks for are absent.
  const lstat = (path: string) =>
    unless(MISSING, undefined, () => lstatSync(path, { throwIfNoEntry: false }));
  const system: System = {
    env,
    home: homeOf(env),
    processes: { self: process.pid, space: processSpace, isAlive, startOf },
    async stat(path) {
      const file = lstat(path);
      return file && { kind: file.isFile() ? "file" : "other", size: file.size, modifiedAt: file.mtimeMs };
    },
    realPath: async (path) => unless(MISSING, undefined, () => normalize(realpathSync.native(path))),
    read: async (path) =>
      lstat(path) && unless(MISSING, undefined, () => new TextDecoder().decode(readFileSync(path))),
    list: async (path) => unless(MISSING, [], () => readdirSync(path)),
    create: async (path, text) =>
      changing(path, () => {
        mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
        return createFile(path, text);
      }),
    rename: async (from, to) => changing(to, () => renameSync(from, to)),
    remove: async (path) => changing(path, () => unless(MISSING, undefined, () => unlinkSync(path))),
    flush: async (path) => writingTo(path, () => [path, dirname(path)].forEach(flush)),
    isOwnFolder(path) {
      const found = unless(["EACCES"], undefined, () => lstat(path));
      return (
        !!found?.isDirectory() &&
        (!process.getuid || (found.uid === process.getuid() && !(found.mode & 0o077)))
      );
    },
    sleep: (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds)),
    log: async (error) => log(system, error),
  };
  return system;
}
