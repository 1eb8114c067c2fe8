import { execFileSync } from "node:child_process";
import { delimiter } from "node:path";
import { CLAUDE_DIR, type ClaudeOptions, claudeArgs } from "./claude.ts";
import { cli, type Running } from "./process.ts";
import type { Sandbox } from "./sandbox.ts";

/** `context-guardian run`, with the pinned binary first on the PATH. It brings its own plugin. */
export function run(box: Sandbox, args: string[], options: ClaudeOptions = {}): Running {
  const env = { PATH: `${CLAUDE_DIR}${delimiter}${box.env.PATH}`, ...options.env };
  return cli(box, ["run", ...args, "--", ...claudeArgs({ plugin: null, ...options })], { ...options, env });
}

/** The events that `--json` printed, of one type. */
export function eventsOf(stdout: string, type: string): Array<Record<string, unknown>> {
  const lines = stdout.split("\n").filter(Boolean);
  return lines.map((line) => JSON.parse(line)).filter((event) => event.type === type);
}

/** git in the sandbox's project. It returns what git printed, without the last line break. */
export function gitIn({ project, env }: Sandbox): (...args: string[]) => string {
  return (...args) =>
    execFileSync("git", args, { cwd: project, env, encoding: "utf8", stdio: "pipe" }).trimEnd();
}
