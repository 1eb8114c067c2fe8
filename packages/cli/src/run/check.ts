import { head, type Mask, oneLine, printable, tail } from "@context-guardian/core/internal";
import { maskSecrets } from "@context-guardian/hooks/internal";
import { namesFailure } from "./failure-lines.ts";
import { runGroup } from "./process-group.ts";

/** The user's command that says whether a task is really done. */
export interface Check {
  command: string;
  /** How many times the agent may try again after a failure. */
  retries: number;
  timeoutSeconds: number;
}

/** Its texts have their secrets masked. */
export interface CheckResult {
  passed: boolean;
  /** How it ended, such as "exit status 1". */
  status: string;
  /** The start and end of stdout and stderr together. */
  output: string;
  /** If it failed: the first lines that name a failure, from anywhere in the output. */
  failures?: string[];
}

/** In characters. Compilers put the cause first, and test runners last. */
const OUTPUT = { start: 2000, end: 6000, buffer: 64_000 };
const MAX_FAILURES = 30;

/** Runs the check in a shell. The task reaches it only in a variable, never as shell text. */
export async function runCheck(
  { command, timeoutSeconds }: Check,
  task: string,
  signal: AbortSignal,
  mask: Mask = maskSecrets,
): Promise<CheckResult> {
  let [start, end] = ["", ""];
  const failures = new Set<string>();
  const env = { ...process.env, CONTEXT_GUARDIAN_TASK: oneLine(task, 1000) };
  const { passed, status } = await runGroup(
    command,
    [],
    { shell: true, env, timeoutSeconds, signal },
    (text) => {
      if (start.length < OUTPUT.buffer) start += text;
      else end = tail(end + text, OUTPUT.buffer);
      if (failures.size >= MAX_FAILURES) return;
      for (const line of printable(text).split("\n")) if (namesFailure(line)) failures.add(line);
    },
  );

  // Masked before it is cut, since half a secret would not be recognised.
  const whole = (await mask(printable(start + end))).trim();
  const output =
    whole.length <= OUTPUT.start + OUTPUT.end
      ? whole
      : `${head(whole, OUTPUT.start)}\n[… the middle is left out …]\n${tail(whole, OUTPUT.end)}`;
  if (passed) return { passed, status, output };
  const lines = (await mask([...failures].slice(0, MAX_FAILURES).join("\n"))).split("\n");
  return { passed, status, output, failures: lines.flatMap((line) => oneLine(line, 300) || []) };
}
