import type { Outcome } from "../rig/process.ts";

/** Has a headless Claude Code print what the terminal would show. */
export const VERBOSE: string[] = ["--output-format=stream-json", "--verbose"];

/** The rows of that output that match. */
export function shownToUser({ stdout }: Outcome, pattern: RegExp): string[] {
  return stdout.split("\n").filter((line) => pattern.test(line));
}
