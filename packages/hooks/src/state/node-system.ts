import { closeSync, constants, fstatSync, ftruncateSync, mkdirSync, openSync, writeSync } from "node:fs";
import { systemOnNode } from "../runtime/node/system.ts";
import { dirname, join } from "../runtime/path.ts";
import { temporaryDir } from "../runtime/project.ts";
import type { System } from "../runtime/system.ts";
import { errorLine, inFolder, MAX_LOG, statePath } from "./folder.ts";

/** The log in the state folder, then the one that is used when that folder cannot be written. */
export function errorLogs(system: System): string[] {
  return [
    statePath(inFolder(system, "usual"), "errors.log"),
    join(temporaryDir(system), `context-guardian-${process.getuid?.() ?? "errors"}.log`),
  ];
}

/** The machine that we run on, with its failures going to our error log. */
export function nodeSystem(env: NodeJS.ProcessEnv = process.env): System {
  return systemOnNode(env, logError);
}

function logError(system: System, error: unknown): undefined {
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
