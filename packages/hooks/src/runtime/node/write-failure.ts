import { accessSync, constants, existsSync } from "node:fs";
import { basename, dirname } from "node:path";

/** `path`, or the first folder above it that exists. */
export function nearestExisting(path: string): string {
  return existsSync(path) || path === dirname(path) ? path : nearestExisting(dirname(path));
}

/** The error code with which the system would refuse to make `path`, if it can tell beforehand. */
export function refusalToCreate(path: string): string | undefined {
  try {
    accessSync(nearestExisting(dirname(path)), constants.W_OK);
    return undefined;
  } catch (error) {
    return (error as NodeJS.ErrnoException).code;
  }
}

function sentenceFor(code: string | undefined, path: string): string | undefined {
  const folder = dirname(path);
  switch (code) {
    case "ENOSPC":
      return `Cannot write to ${folder}, because its disk is full. Free some space there.`;
    case "EDQUOT":
      return `Cannot write to ${folder}, because your disk quota is used up. Free some space there.`;
    case "EROFS":
      return `Cannot write to ${folder}, because its disk is read-only.`;
    case "EACCES":
    case "EPERM":
      return `You have no permission to write ${basename(path)} in ${folder}.`;
    default:
      return undefined;
  }
}

/** Runs `write`, which changes `path`. Node's own error for a full disk names no path, so it gets a sentence that does. */
export function writingTo<T>(path: string, write: () => T): T {
  try {
    return write();
  } catch (error) {
    const failure = error as NodeJS.ErrnoException;
    // A recursive `mkdir` reports a read-only disk as a missing folder.
    const isMisreported = failure.code === "ENOENT" && failure.syscall === "mkdir";
    const code = isMisreported ? refusalToCreate(path) : failure.code;
    failure.message = sentenceFor(code, path) ?? failure.message;
    throw failure;
  }
}
