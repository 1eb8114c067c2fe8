import { join } from "node:path";
import fs from "fs-extra";
import type { Installer, Step } from "../installer.ts";
import { projectFolderNotice } from "../project-folder.ts";
import { versionOf } from "../shell.ts";
import { diagnose } from "./diagnose.ts";
import { extensionDir, pluginDir } from "./places.ts";

export const gemini: Installer = {
  name: "gemini",
  title: "Gemini CLI",
  pluginDir,
  planInstall,
  planUninstall,
  diagnose,
};

/** Gemini CLI loads whatever is in its folder. Its own `extensions install` would also trust the current folder. */
async function planInstall(): Promise<Step[]> {
  const says = `make ${extensionDir()} an extension of Gemini CLI ${versionOf("gemini")}`;
  const run = () => fs.copy(join(pluginDir(), "gemini"), extensionDir());
  return [{ says: `${says}\n${projectFolderNotice("Gemini CLI")}`, run }];
}

async function planUninstall(): Promise<Step[]> {
  const paths = ["gemini-extension.json", "hooks"].map((name) => join(extensionDir(), name));
  if (!paths.some((path) => fs.existsSync(path))) return [];
  const run = async () => void (await Promise.all(paths.map((path) => fs.remove(path))));
  return [{ says: `delete the extension's manifest and hooks from ${extensionDir()}`, run }];
}
