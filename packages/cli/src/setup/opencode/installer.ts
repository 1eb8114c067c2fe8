import { resolve } from "node:path";
import { attempt, type Finding, fail, ok, warn } from "../finding.ts";
import { type HostProgram, supportedVersion } from "../host-version.ts";
import type { Installer } from "../installer.ts";
import { diagnoseLoader, removeLoader, writeLoader } from "../loader.ts";
import { runProgram } from "../shell.ts";
import { loaderPath, pluginDir } from "./places.ts";
import { addToTui, listsUs, removeFromTui, tuiSettingsPath } from "./tui-settings.ts";

const PROGRAM: HostProgram = {
  title: "opencode",
  command: "opencode",
  leastVersion: "1.19.5",
  update: "opencode upgrade",
};

export const opencode: Installer = {
  name: "opencode",
  program: PROGRAM,
  marksManualCompactions: true,
  pluginDir,
  planInstall: async () => [
    writeLoader(
      loaderPath(),
      resolve(pluginDir(), "dist/opencode.cjs"),
      `opencode ${supportedVersion(PROGRAM)}`,
    ),
    ...addToTui(),
  ],
  planUninstall: async () => [...removeLoader(loaderPath()), ...removeFromTui()],
  diagnose,
};

function diagnose(cli: string): Promise<Finding[]> {
  const reinstall = `Run: ${cli} install --host opencode`;
  const installed = { loader: loaderPath(), pluginDir: pluginDir(), reinstall };
  return diagnoseLoader(PROGRAM, installed, async () => [
    ...(await attempt("Plugin load", "Mend what opencode reports.", () => checkLoaded(reinstall))),
    ...(await attempt("Fill display", "Correct that file.", () => checkDisplay(reinstall))),
  ]);
}

/** Starts opencode with the user's own settings, to which a running plugin adds its commands. No model is called. */
function checkLoaded(reinstall: string): Finding {
  if (runProgram("opencode", ["debug", "config"]).includes("(context-guardian)"))
    return ok("Plugin load", "opencode loads it");
  return fail(
    "Plugin load",
    "opencode does not load it",
    process.env.OPENCODE_PURE ? "Unset OPENCODE_PURE." : reinstall,
  );
}

function checkDisplay(reinstall: string): Finding {
  const path = tuiSettingsPath();
  return listsUs(path)
    ? ok("Fill display", `listed in ${path}`)
    : warn("Fill display", `not listed in ${path}`, reinstall);
}
