import { LEAST_NODE } from "../../../runtime/least-node.ts";
import type { Engine } from "./api.ts";

// The mod asks for handoffs, but it is the command hooks that approve the write and restore it. Where either side
// cannot work, the mod stays out, and the hooks do all of it or tell the user why not.

let isSupported: Promise<boolean> | undefined;

/** Whether this host and machine have what the mod needs. It is found out once. */
export function canRunHere($: Engine): Promise<boolean> {
  isSupported ??= Promise.all([hasFileApi($), hasNode($)]).then((checks) => checks.every(Boolean));
  return isSupported;
}

/**
 * Our locks need `fs.remove`, `fs.rename` and `ifVersion`, which the first hosts with mods lack. The host refuses
 * a mod that looks at a function without calling it, so we call it, on a file that does not exist.
 */
async function hasFileApi($: Engine): Promise<boolean> {
  try {
    await $.fs.remove(`${$.plugin.root}/dist/no-such-file`);
    return true;
  } catch (error) {
    return (error as Error).name !== "TypeError";
  }
}

async function hasNode($: Engine): Promise<boolean> {
  try {
    const { stdout } = await $.process.run(["node", "--version"], { timeoutMs: 30_000 });
    return Number(/^v(\d+)/.exec(stdout)?.[1]) >= LEAST_NODE;
  } catch {
    return false;
  }
}
