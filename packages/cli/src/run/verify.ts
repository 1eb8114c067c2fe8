// When the check runs: after the agent says done, and before a task if it is not known to pass.
import { oneLine, plural } from "@context-guardian/core/internal";
import { relative } from "pathe";
import { type Check, type CheckResult, runCheck } from "./check.ts";
import type { Ending } from "./events.ts";
import type { RunHost } from "./hosts.ts";
import { hashOf } from "./ledger.ts";
import type { MaskText } from "./mask.ts";
import type { Progress } from "./progress.ts";
import { failedCheckPrompt } from "./prompts.ts";
import type { Run } from "./run.ts";

/** Tests the agent's report that it is done. The answer is how the task ends, or a prompt to try again. */
export async function verifyDone(
  run: Run,
  progress: Progress,
  host: RunHost,
): Promise<Ending | { prompt: string }> {
  const { check, project } = run;
  // A check may well pass without the edit, and the agent cannot grant itself the permission.
  const unmade = progress.calls.unmadeEdits(project, progress.startedAt);
  if (unmade.length) {
    const files = oneLine(unmade.map((file) => relative(project, file)).join(", "), 500);
    const reason = `The agent said done, but it was denied permission to edit ${files}. ${host.permissionsHint}`;
    return { outcome: "blocked", reason };
  }
  if (!check) return { outcome: "done", reason: null };

  const result = await checkTree(run, check, progress.task.text, progress.mask);
  const attempt = progress.checks.push(result);
  run.emit({ type: "check", attempt, ...result });
  if (result.passed) return { outcome: "done", reason: null };
  if (attempt <= check.retries)
    return { prompt: await progress.mask(failedCheckPrompt(check, result, !!progress.failedBefore)) };
  const before = progress.failedBefore ? ", as it did before the task" : "";
  return {
    outcome: "blocked",
    reason: `The check failed ${plural(attempt, "time")} (${result.status})${before}: ${check.command}`,
  };
}

/** Finds out whether a task starts on a tree that passes. If so, it is the suspect until the check passes again. */
export async function checkBeforeTask(run: Run, progress: Progress): Promise<void> {
  const { check, ledger } = run;
  const { task, entry } = progress;
  // A task that has its earlier changes to go on with does not start before any work.
  if (!check || suspectOf(run) === task.key || (entry.branch && !run.checkStillPasses)) return;
  if (!run.checkStillPasses) {
    const result = await checkTree(run, check, task.text, progress.mask);
    run.emit({ type: "checkBefore", ...result });
    if (!result.passed) {
      progress.failedBefore = result;
      return;
    }
  }
  entry.passedBefore = hashOf(check.command);
  ledger.save();
}

/** The key of the unfinished task that has broken the check, if another than `next` has. */
export async function findBreaker(
  run: Run,
  next: { key: string; text: string },
): Promise<string | undefined> {
  const suspect = suspectOf(run);
  if (!run.check || !suspect || suspect === next.key) return undefined;
  // A check may depend on the task, so it is asked just what it was asked when it passed.
  const result = await checkTree(run, run.check, run.checkPassedFor ?? next.text, run.mask);
  run.emit({ type: "checkBefore", ...result });
  return result.passed ? undefined : suspect;
}

function suspectOf({ check, ledger }: Run): string | undefined {
  const hash = check && hashOf(check.command);
  return [...ledger.entries].find(([, { passedBefore }]) => hash && passedBefore === hash)?.[0];
}

async function checkTree(run: Run, check: Check, task: string, mask: MaskText): Promise<CheckResult> {
  const result = await runCheck(check, task, run.signal, mask);
  run.checkStillPasses = result.passed;
  if (result.passed) {
    run.checkPassedFor = task;
    for (const entry of run.ledger.entries.values()) entry.passedBefore = undefined;
    run.ledger.save();
  }
  return result;
}
