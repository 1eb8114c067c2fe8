import { dirname } from "node:path";
import fs from "fs-extra";
import { writeText } from "../write.ts";
import { checkVersion } from "./checks/version.ts";
import { attempt, type Finding, fail } from "./finding.ts";
import { checkHostVersion, type HostProgram } from "./host-version.ts";
import type { Step } from "./installer.ts";
import { CLI_BUNDLE, removeIfEmpty } from "./plugin-copy.ts";
import { runProgram } from "./shell.ts";

// opencode and pi load every script in one folder of theirs. Ours only points at the copy of the plugin.

const HEADER = "// Written by `context-guardian install`.";

function loaderText(bundle: string): string {
  // A line of our bundle that began with `import` would make publint take the bundle for an ES module.
  const lines = [
    HEADER,
    'import { createRequire } from "node:module";',
    `export default createRequire(import.meta.url)(${JSON.stringify(bundle)}).default;`,
  ];
  return `${lines.join("\n")}\n`;
}

function isOurs(loader: string): boolean {
  return fs.existsSync(loader) && fs.readFileSync(loader, "utf8").startsWith(HEADER);
}

export function writeLoader(loader: string, bundle: string, host: string): Step {
  if (fs.existsSync(loader) && !isOurs(loader))
    throw new Error(`${loader} was not written by this command. Move it away first.`);
  return {
    says: `write ${loader}, which loads it into ${host}`,
    run: async () => writeText(loader, loaderText(bundle)),
  };
}

export function removeLoader(loader: string): Step[] {
  const run = async () => {
    await fs.remove(loader);
    await removeIfEmpty(dirname(loader));
  };
  return isOurs(loader) ? [{ says: `delete ${loader}`, run }] : [];
}

/** Checks the host and the loader. `checkRunning` starts the host, so it runs only if neither has failed. */
export async function diagnoseLoader(
  program: HostProgram,
  { loader, pluginDir, reinstall }: { loader: string; pluginDir: string; reinstall: string },
  checkRunning: () => Promise<Finding[]>,
): Promise<Finding[]> {
  const findings = [
    ...(await checkHostVersion(program)),
    ...(await attempt("Plugin", reinstall, () => checkLoader(loader, pluginDir, reinstall))),
  ];
  if (findings.some(({ verdict }) => verdict === "fail")) return findings;
  return [...findings, ...(await checkRunning())];
}

function checkLoader(loader: string, pluginDir: string, reinstall: string): Finding {
  const cli = `${pluginDir}/${CLI_BUNDLE}`;
  if (!isOurs(loader) || !fs.existsSync(cli)) return fail("Plugin", "not installed", reinstall);
  return checkVersion(runProgram(process.execPath, [cli, "--version"]).trim(), pluginDir, reinstall);
}
