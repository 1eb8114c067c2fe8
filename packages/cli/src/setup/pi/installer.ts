import { resolve } from "node:path";
import { nodeSystem, piHome } from "@context-guardian/hooks/internal";
import { attempt, type Finding, fail, ok } from "../finding.ts";
import { type HostProgram, supportedVersion } from "../host-version.ts";
import type { Installer } from "../installer.ts";
import { diagnoseLoader, removeLoader, writeLoader } from "../loader.ts";
import { runProgram } from "../shell.ts";

function inAgentDir(path: string): string {
  return resolve(piHome(nodeSystem()), path);
}

const pluginDir = () => inAgentDir("context-guardian/plugin");
const loader = () => inAgentDir("extensions/context-guardian.js");

const PROGRAM: HostProgram = { title: "pi", command: "pi", leastVersion: "1.10.0", update: "pi update" };

export const pi: Installer = {
  name: "pi",
  program: PROGRAM,
  pluginDir,
  planInstall: async () => [
    writeLoader(loader(), resolve(pluginDir(), "dist/pi.cjs"), `pi ${supportedVersion(PROGRAM)}`),
  ],
  planUninstall: async () => removeLoader(loader()),
  diagnose,
};

function diagnose(cli: string): Promise<Finding[]> {
  const reinstall = `Run: ${cli} install --host pi`;
  const installed = { loader: loader(), pluginDir: pluginDir(), reinstall };
  return diagnoseLoader(PROGRAM, installed, () => attempt("Plugin load", reinstall, checkLoaded));
}

/** Starts pi with the user's own settings and asks for its commands. No model is called. */
function checkLoaded(): Finding {
  const args = ["--mode", "rpc", "--no-session", "--offline"];
  const answer = runProgram("pi", args, { input: '{"type":"get_commands"}\n' });
  if (answer.includes(JSON.stringify(loader()))) return ok("Plugin load", "pi loads it");
  return fail("Plugin load", "pi does not load it", "Run `pi config`, and enable context-guardian.");
}
