import { join } from "node:path";
import { plural } from "@context-guardian/core/internal";
import {
  errorLogs,
  LEAST_NODE,
  nearestExisting,
  type System,
  stateDir,
  statePath,
  writingTo,
} from "@context-guardian/hooks/internal";
import fs from "fs-extra";
import { attempt, type Finding, fail, ok, warn } from "../finding.ts";
import { runProgram } from "../shell.ts";

const RECENT = 24 * 60 * 60_000;

/** Hooks run whichever `node` is on the host's PATH, which need not be the one that runs this. */
export function checkNode(): Promise<Finding[]> {
  const fix = `Put Node ${LEAST_NODE} or later on the PATH that the host starts with. Without it nothing is guarded.`;
  return attempt("Node", fix, () => {
    const [version = "", path] = runProgram("node", [
      "-p",
      "[process.versions.node,process.execPath].join('|')",
    ])
      .trim()
      .split("|");
    const says = `${version}, at ${path}`;
    if (Number.parseInt(version, 10) < LEAST_NODE) return fail("Node", says, fix);
    if (!/[\\/]\.?(nvm|fnm)[\\/_]/.test(path ?? "")) return ok("Node", says);
    return warn("Node", `${says}, which only your shell puts on PATH`, "Start the host from such a shell.");
  });
}

export function checkStateFolder(system: System): Promise<Finding[]> {
  const folder = stateDir(system);
  const fix = `Make ${folder} a folder that you can write to, with space to spare, or set CONTEXT_GUARDIAN_HOME to another.`;
  return attempt("State folder", fix, async () => {
    const probe = join(nearestExisting(statePath(system, "sessions")), `.doctor-${process.pid}`);
    try {
      // A full disk may still take an empty file.
      writingTo(probe, () => fs.writeFileSync(probe, Buffer.alloc(64 * 1024)));
    } finally {
      if (fs.existsSync(probe)) fs.removeSync(probe);
    }
    if (!fs.existsSync(folder)) return ok("State folder", `${folder}, to be made by the first session`);
    if (process.platform === "win32" || !(fs.statSync(folder).mode & 0o077))
      return ok("State folder", folder);
    return warn(
      "State folder",
      `other users can look into ${folder}`,
      "Give it mode 700: it holds your prompts.",
    );
  });
}

export async function checkErrors(system: System): Promise<Finding[]> {
  const found: Finding[] = [];
  for (const log of errorLogs(system)) {
    const lines = (await system.read(log).catch(() => undefined))?.split("\n") ?? [];
    const recent = lines.filter((line) => Date.now() - Date.parse(line.split(" ", 1)[0] ?? "") < RECENT);
    if (!recent.length) continue;
    const says = `${plural(recent.length, "error")} in the last day; the latest: ${recent.at(-1)}`;
    found.push(fail("Errors", says, `Mend the causes that ${log} names, then delete it.`));
  }
  return found.length ? found : [ok("Errors", "none in the last day")];
}
