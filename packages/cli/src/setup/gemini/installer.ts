import { join } from "node:path";
import { writingTo } from "@context-guardian/hooks/internal";
import fs from "fs-extra";
import { variablesIn } from "../environment.ts";
import { supportedVersion } from "../host-version.ts";
import type { Installer, Step } from "../installer.ts";
import { projectFolderNotice } from "../project-folder.ts";
import { diagnose } from "./diagnose.ts";
import { commandForMachine } from "./hook-command.ts";
import { envPaths, extensionDir, pluginDir } from "./places.ts";
import { GEMINI_CLI } from "./program.ts";
import { allowRecall, removeRecallPolicy } from "./recall-policy.ts";

export const gemini: Installer = {
  name: "gemini",
  program: GEMINI_CLI,
  pluginDir,
  planInstall,
  planUninstall,
  diagnose,
  hookEnvironment: async () => ({ ...variablesIn(envPaths()), ...process.env }),
};

/** Gemini CLI loads whatever is in its folder. Its own `extensions install` would also trust the current folder. */
async function planInstall(): Promise<Step[]> {
  const version = supportedVersion(GEMINI_CLI);
  const says = `make ${extensionDir()} an extension of Gemini CLI ${version}`;
  return [{ says: `${says}\n${projectFolderNotice("Gemini CLI")}`, run: writeExtension }, ...allowRecall()];
}

async function writeExtension(): Promise<void> {
  const file = join(extensionDir(), "hooks/hooks.json");
  writingTo(file, () => {
    fs.copySync(join(pluginDir(), "gemini"), extensionDir());
    const hooks = fs.readJsonSync(file, {
      reviver: (key, value) => (key === "command" ? commandForMachine(value, extensionDir()) : value),
    });
    fs.writeJsonSync(file, hooks, { spaces: 2 });
  });
}

async function planUninstall(): Promise<Step[]> {
  return [...removeExtension(), ...removeRecallPolicy()];
}

function removeExtension(): Step[] {
  const paths = ["gemini-extension.json", "hooks"].map((name) => join(extensionDir(), name));
  if (!paths.some((path) => fs.existsSync(path))) return [];
  const run = async () => void (await Promise.all(paths.map((path) => fs.remove(path))));
  return [{ says: `delete the extension's manifest and hooks from ${extensionDir()}`, run }];
}
