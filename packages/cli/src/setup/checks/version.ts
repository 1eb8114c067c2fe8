import manifest from "../../../package.json" with { type: "json" };
import { type Finding, ok, warn } from "../finding.ts";

/** Holds the installed plugin's version against this command's. */
export function checkVersion(version: string, root: string | undefined, reinstall: string): Finding {
  if (version === manifest.version) return ok("Plugin", `${version}, in ${root}`);
  return warn("Plugin", `${version} is installed, and this command is ${manifest.version}`, reinstall);
}
