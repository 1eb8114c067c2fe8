import { closeSync, constants, fstatSync, ftruncateSync, mkdirSync, openSync, writeSync } from "node:fs";
import { temporaryDir } from "../../stores/paths.ts";
import { errorLine, errorLog, MAX_LOG } from "../errors.ts";
import { dirname, join } from "../path.ts";
import type { System } from "../system.ts";

/** The log in the state folder, then the one that is used when that folder cannot be written. */
export function errorLogs(system: System): string[] {
  return [
    errorLog(system),
    join(temporaryDir(system), `context-guardian-${process.getuid?.() ?? "errors"}.log`),
  ];
}

export function logError(system: System, error: unknown): undefined {
  const { O_APPEND, O_CREAT, O_NOFOLLOW, O_NONBLOCK, O_WRONLY } = constants;
  for (const path of errorLogs(system)) {
    try {
      mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
      const log = openSync(path, O_WRONLY | O_CREAT | O_APPEND | O_NOFOLLOW | O_NONBLOCK, 0o600);
      try {
        const { size, uid } = fstatSync(log);
        // In a shared folder, someone else may have made the file in order to read it.
        if (uid !== (process.getuid?.() ?? uid)) continue;
        if (size > MAX_LOG) ftruncateSync(log);
        writeSync(log, errorLine(error));
        return;
      } finally {
        closeSync(log);
      }
    } catch {
      // On to the next place. With none left, there is nobody to tell.
    }
  }
}
