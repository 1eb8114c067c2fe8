import { join } from "node:path";
import { CLI_BUNDLE } from "../plugin-copy.ts";
import { quotePath } from "../shell.ts";

const INSTALLED =
  /^node "(?:[^"\\]|\\.)*\/context-guardian\/plugin\/dist\/context-guardian\.cjs" statusline(?: --beside-base64url ([\w-]+))?( .*)?$/s;

export function isOurStatusline(command = ""): boolean {
  return /context-guardian\S*\s+statusline\b/.test(command);
}

/** The command that shows our line, beside the user's own if they have one. */
export function withOurStatusline(current: string | undefined, pluginDir: string): string {
  const installed = INSTALLED.exec(current ?? "");
  // The user has wired us in by hand. Wrapping that would show the line twice.
  if (current && !installed && isOurStatusline(current)) return current;
  const own = withoutOurStatusline(current);
  const beside = own?.trim() ? ` --beside-base64url ${Buffer.from(own).toString("base64url")}` : "";
  // Plain `node`: the path of this one goes away when nvm or fnm drops its version.
  return `node ${quotePath(join(pluginDir, CLI_BUNDLE))} statusline${beside}${installed?.[2] ?? ""}`;
}

/** The user's own command, if any. */
export function withoutOurStatusline(current: string | undefined): string | undefined {
  const installed = INSTALLED.exec(current ?? "");
  if (!installed) return current;
  return installed[1] && Buffer.from(installed[1], "base64url").toString();
}
