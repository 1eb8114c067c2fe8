import { statSync } from "node:fs";
import { join } from "node:path";
import fs from "fs-extra";
import type { Installer } from "../installer.ts";
import { configDir, hostCacheDir } from "./places.ts";

/** Claude Code keeps a folder's transcripts under its path, with a dash for all but letters and digits. */
export const transcriptsSinceInstall: NonNullable<Installer["transcriptsSinceInstall"]> = () => {
  const folder = join(configDir(), "projects", process.cwd().replace(/[^a-z0-9]/gi, "-"));
  const since = statSync(hostCacheDir(), { throwIfNoEntry: false })?.mtimeMs;
  if (!since || !fs.existsSync(folder)) return undefined;
  const files = fs
    .readdirSync(folder)
    .filter((name) => name.endsWith(".jsonl"))
    .map((name) => ({ path: join(folder, name), at: statSync(join(folder, name)).mtimeMs }))
    .filter(({ at }) => at > since);
  return { since, files: files.sort((one, other) => other.at - one.at) };
};
