import { TAG } from "@context-guardian/core/internal";
import { join } from "../path.ts";
import type { System } from "../system.ts";

const DEADLINE = 20_000;

/** Runs the CLI that stands beside this bundle, and returns what it said as a message of ours. */
export async function runOwnCommand({ env }: System, cwd: string, args: string[]): Promise<string> {
  const { resultOfProgram } = await import("./programs.ts");
  // In a host that is built with Bun, `execPath` is the host.
  const node = process.versions.bun ? "node" : process.execPath;
  const cli = join(import.meta.dirname, "context-guardian.cjs");
  const options = { cwd, env: { ...env, NO_COLOR: "1" }, timeout: DEADLINE };
  const { stdout, stderr } = await resultOfProgram(node, [cli, ...args], options);
  const output = stdout || stderr;
  return output.startsWith(TAG) ? output : `${TAG} ${output}`;
}
