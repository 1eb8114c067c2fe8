/** How test runners, compilers and linters name what failed. */
const NAMES_FAILURE = [
  /^\s*(?:not ok\b|[✗✘×✕✖●] |E {2,}\S|\d+\) \S)/,
  /\b(?:FAIL(?:ED|URE)?|ERROR|FATAL)\b/,
  /\b(?:error|fatal|panic|failure)(?:\[\w+\]| [A-Z]+\d+)?:|\w(?:Error|Exception)\b|\bpanicked at\b/i,
  /^\s*\d+:\d+\s+error\b|^\S+:\d+:(?:\d+:)? (?!warning|note)/,
  /^\s*(?:expected|actual|received):|\b(?:failed|not found)\b/i,
];
/** A passing test may have any of those words in its name, and a summary may count none. */
const IS_WELL =
  /^\s*(?:ok\b|[✓✔√]|PASS\b|--- PASS|=== RUN|# Subtest|at )|\bPASSED\b|\.\.\. ok\s*$|\b0 failed\b|\b(?:failed|failures?|errors?): 0\b/;
/** Enough of a line to tell. */
const LINE_START = 500;

export function namesFailure(line: string): boolean {
  const start = line.slice(0, LINE_START);
  return !IS_WELL.test(start) && NAMES_FAILURE.some((pattern) => pattern.test(start));
}
