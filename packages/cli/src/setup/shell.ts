import { oneLine } from "@context-guardian/core/internal";
import { startProgramSync } from "@context-guardian/hooks/internal";

const DEADLINE = 120_000;

/** A path as one word of a command. On Windows, forward slashes suit Git Bash, PowerShell and cmd alike. */
export function quotePath(path: string): string {
  const slashed = process.platform === "win32" ? path.replaceAll("\\", "/") : path;
  return `"${slashed.replace(/["$`\\]/g, "\\$&")}"`;
}

/** Runs a program to its end and returns its stdout. Throws, with its own words, if it fails. */
export function runProgram(
  program: string,
  args: string[],
  options: { input?: string; env?: NodeJS.ProcessEnv; cwd?: string } = {},
): string {
  const result = startProgramSync(program, args, {
    input: "",
    ...options,
    encoding: "utf8",
    timeout: DEADLINE,
  });
  if ((result.error as NodeJS.ErrnoException | null)?.code === "ENOENT")
    throw new Error(`There is no \`${program}\` on PATH.`);
  if (result.status === 0) return result.stdout;
  const cause = result.stderr || result.stdout || result.error?.message || `exit status ${result.status}`;
  throw new Error(`\`${oneLine([program, ...args].join(" "), 80)}\` failed: ${oneLine(cause, 600)}`);
}

export function versionOf(program: string): string {
  const printed = runProgram(program, ["--version"]);
  return /\d+\.\d+\.\d+/.exec(printed)?.[0] ?? printed.trim();
}
