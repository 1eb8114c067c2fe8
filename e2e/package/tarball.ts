import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { ROOT } from "../rig/process.ts";

/** Packs a workspace package as a release would: only pnpm rewrites `workspace:` ranges. */
export function pack(folder: string, into: string): string {
  const tarball = join(into, `${folder}.tgz`);
  const args = [`--dir=packages/${folder}`, "pack", `--out=${tarball}`];
  execFileSync(process.execPath, ["scripts/pnpm.mjs", ...args], { cwd: ROOT });
  return tarball;
}
