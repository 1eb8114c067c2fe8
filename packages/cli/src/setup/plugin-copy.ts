import { basename, dirname, join } from "node:path";
import { retryWhileBusy, writingTo } from "@context-guardian/hooks/internal";
import fs from "fs-extra";
import type { Step } from "./installer.ts";

/** A copy of the plugin is also a marketplace, in the layout that Claude Code set and other hosts read. */
export const MARKETPLACE = "context-guardian";
export const PLUGIN_ID: string = `context-guardian@${MARKETPLACE}`;

/** The CLI's entry, within any copy of the plugin. */
export const CLI_BUNDLE = "dist/context-guardian.cjs";

/** The running CLI may sit in npx's cache or under one version of Node, so no host is pointed at it. */
export function copyPlugin(to: string): Step {
  return { says: `copy the plugin to ${to}`, run: async () => writingTo(to, () => replaceCopy(to)) };
}

/** Running sessions call these files at any moment, and the source may be the copy itself. */
function replaceCopy(to: string): void {
  const [fresh, old] = [`${to}.new`, `${to}.old`];
  for (const leftover of [fresh, old]) fs.removeSync(leftover);
  try {
    fs.copySync(join(import.meta.dirname, ".."), fresh, {
      filter: (path) => basename(path) !== "node_modules",
    });
    if (fs.existsSync(to)) retryWhileBusy(() => fs.renameSync(to, old));
    retryWhileBusy(() => fs.renameSync(fresh, to));
    fs.removeSync(old);
  } finally {
    fs.removeSync(fresh);
  }
}

export function removePlugin(folder: string): Step[] {
  const run = async () => {
    writingTo(folder, () => fs.removeSync(folder));
    await removeIfEmpty(dirname(folder));
  };
  return fs.existsSync(folder) ? [{ says: `delete ${folder}`, run }] : [];
}

export async function removeIfEmpty(folder: string): Promise<void> {
  if (fs.lstatSync(folder).isDirectory() && !fs.readdirSync(folder).length) await fs.rmdir(folder);
}
