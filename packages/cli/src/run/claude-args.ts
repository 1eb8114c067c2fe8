import { readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { oneLine } from "@context-guardian/core/internal";

/** Claude Code's flags that `run` cannot work with, grouped by the reason. */
const REFUSED_FLAGS: Record<string, string> = {
  "run starts each session itself":
    "--session-id --resume -r --continue -c --fork-session --from-pr --teleport",
  "run reads the output itself; use run --json": "--output-format --input-format --json-schema",
  "it would start again in each context; use run --max-cost": "--max-budget-usd",
  "each context would get a worktree of its own; start run inside one": "--worktree -w --tmux",
  "it switches off the hooks or the transcript that run needs": "--bare --safe-mode --no-session-persistence",
  "the work must be done here, in the foreground":
    "--bg --background --cloud --environment --desktop --remote-control --help -h --version -v",
};

/** The user's arguments for Claude Code, checked, with the plugin added. */
export function claudeArgs(given: string[]): string[] {
  const words = given.flatMap((arg) => /^(--[\w-]+)=(.*)$/s.exec(arg)?.slice(1) ?? arg);
  for (const [why, flags] of Object.entries(REFUSED_FLAGS)) {
    const flag = flags.split(" ").find((each) => words.includes(each));
    if (flag) throw new Error(`${flag} cannot be passed to Claude Code: ${why}.`);
  }
  if (given[0] !== undefined && !given[0].startsWith("-"))
    throw new Error(`"${oneLine(given[0], 80)}" is not a flag of Claude Code. The task goes before "--".`);

  // A plugin folder takes the place of an installed plugin of the same name, but two folders would both load.
  const isLoaded = words.some((word, i) => words[i - 1] === "--plugin-dir" && isOurPlugin(word));
  return isLoaded ? given : ["--plugin-dir", resolve(import.meta.dirname, ".."), ...given];
}

function isOurPlugin(folder: string): boolean {
  try {
    const manifest = readFileSync(join(folder, ".claude-plugin/plugin.json"), "utf8");
    return JSON.parse(manifest).name === "context-guardian";
  } catch {
    return false;
  }
}
