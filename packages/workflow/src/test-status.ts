export interface TestStatus {
  passed: boolean;
  /** Lines of output that looked like failures, not a count of tests. */
  failures: number;
  /** Epoch milliseconds. */
  at: number;
}

const RESULT = /^(pass|fail)(?:ed)? *\| *(\d{1,9}) *\| *(\d{1,11})\b/i;

/** Reads `.claude/.test-status`, which holds one line: `result|fail_count|epoch_seconds`. */
export function readTestStatus(text: string): TestStatus | undefined {
  const [, result, failures, seconds] = RESULT.exec(text.trim()) ?? [];
  if (!result) return undefined;
  return { passed: result.toLowerCase() === "pass", failures: Number(failures), at: Number(seconds) * 1000 };
}
