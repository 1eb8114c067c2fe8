import { randomUUID } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "../../runtime/path.ts";
import type { Headless, HeadlessSession } from "../../state/headless.ts";
import { createStreamReader } from "./stream.ts";

export const claudeHeadless: Headless = {
  title: "Claude Code",
  command: "claude",
  reportsCost: true,
  refusedFlags: {
    "run starts each session itself":
      "--session-id --resume -r --continue -c --fork-session --from-pr --teleport".split(" "),
    "run reads the output itself; use run --json": ["--output-format", "--input-format", "--json-schema"],
    "it would start again in each context; use run --max-cost": ["--max-budget-usd"],
    "each context would get a worktree of its own; start run inside one": ["--worktree", "-w", "--tmux"],
    "it switches off the hooks or the transcript that run needs":
      "--bare --safe-mode --no-session-persistence".split(" "),
    "the work must be done here, in the foreground":
      "--bg --background --cloud --environment --desktop --remote-control --help -h --version -v".split(" "),
  },
  permissionsHint: "See --permission-mode and --allowedTools.",
  hooksHint: "Is disableAllHooks or allowManagedHooksOnly set?",
  newSession,
};

function newSession(given: string[], pluginDir: string): HeadlessSession {
  const [id, readRow] = [randomUUID(), createStreamReader()];
  let hasStarted = false;
  return {
    id,
    // Ours go first, so that no flag of the user's that takes a list can swallow them.
    args: (budget) => [
      ...["-p", "--output-format", "stream-json", "--verbose", hasStarted ? "--resume" : "--session-id", id],
      ...(budget === undefined ? [] : ["--max-budget-usd", String(budget)]),
      ...(loadsOurPlugin(given) ? [] : ["--plugin-dir", pluginDir]),
      ...given,
    ],
    read(row) {
      const message = readRow(row);
      hasStarted ||= message?.type === "started";
      return message ? [message] : [];
    },
  };
}

/** A plugin folder takes the place of an installed plugin of the same name, but two folders would both load. */
function loadsOurPlugin(given: string[]): boolean {
  const folders = given.flatMap((arg, i) =>
    given[i - 1] === "--plugin-dir" ? arg : (/^--plugin-dir=(.*)/s.exec(arg)?.[1] ?? []),
  );
  return folders.some((folder) => {
    try {
      const manifest = readFileSync(join(folder, ".claude-plugin/plugin.json"), "utf8");
      return JSON.parse(manifest).name === "context-guardian";
    } catch {
      return false;
    }
  });
}
