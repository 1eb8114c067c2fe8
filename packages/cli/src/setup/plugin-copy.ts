import { basename, dirname, join } from "node:path";
import { retryWhileBusy } from "@context-guardian/hooks/internal";
import fs from "fs-extra";
import type { Step } from "./installer.ts";

/** The CLI's entry, within any copy of the plugin. */
export const CLI_BUNDLE = "dist/context-guardian.cjs";

/** The running CLI may sit in npx's cache or under one version of Node, so no host is pointed at it. */
export function copyPlugin(to: string): Step {
  return {
    says: `copy the plugin to ${to}`,
    async run() {
      // Running sessions call these files at any moment, and the source may be the copy itself.
      const [fresh, old] = [`${to}.new`, `${to}.old`];
      await Promise.all([fs.remove(fresh), fs.remove(old)]);
      await fs.copy(join(import.meta.dirname, ".."), fresh, {
        filter: (path) => basename(path) !== "node_modules",
      });
      if (fs.existsSync(to)) retryWhileBusy(() => fs.renameSync(to, old));
      retryWhileBusy(() => fs.renameSync(fresh, to));
      await fs.remove(old);
    },
  };
}

export function removePlugin(folder: string): Step[] {
  const run = async () => {
    await fs.remove(folder);
    await removeIfEmpty(dirname(folder));
  };
  return fs.existsSync(folder) ? [{ says: `delete ${folder}`, run }] : [];
}

export async function removeIfEmpty(folder: string): Promise<void> {
  if (fs.lstatSync(folder).isDirectory() && !fs.readdirSync(folder).length) await fs.rmdir(folder);
}
