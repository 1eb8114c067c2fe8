import fs from "fs-extra";
import { variablesIn } from "../environment.ts";
import { supportedVersion } from "../host-version.ts";
import type { Installer, Step } from "../installer.ts";
import { projectFolderNotice } from "../project-folder.ts";
import { versionOf } from "../shell.ts";
import { diagnose, requireHooks, TRUST_STEP } from "./diagnose.ts";
import { configPath, envPath, hostCacheDir, pluginDir } from "./places.ts";
import { register, registration, unregister } from "./plugin-commands.ts";
import { CODEX } from "./program.ts";

export const codex: Installer = {
  name: "codex",
  program: CODEX,
  marksManualCompactions: true,
  pluginDir,
  leftToUser: `Codex skips hooks until you trust them, now and after each update. ${TRUST_STEP}`,
  planInstall,
  planUninstall,
  diagnose,
  requireHooks,
  hookEnvironment: async () => ({ ...process.env, ...variablesIn([envPath()]) }),
};

async function planInstall(): Promise<Step[]> {
  const version = supportedVersion(CODEX);
  const known = await registration();
  const says = `register it with Codex ${version}, as a marketplace and a plugin in ${configPath()}`;
  return [
    { says: `${says}\n${projectFolderNotice("Codex")}`, run: async () => register(pluginDir(), known) },
  ];
}

async function planUninstall(): Promise<Step[]> {
  const known = await registration();
  if (!known.source && !known.plugin && !known.trust.length) return [];
  const run = async () => {
    await unregister(known);
    await fs.remove(hostCacheDir());
  };
  const says = `take the plugin, and your trust in its hooks, out of Codex ${versionOf("codex")}, in ${configPath()}`;
  return [{ says, run }];
}
