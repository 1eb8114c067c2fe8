import { oneLine, plural } from "@context-guardian/core/internal";
import { relative } from "pathe";
import { runCheck } from "./check.ts";
import type { Ending } from "./events.ts";
import type { Progress } from "./progress.ts";
import { failedCheckPrompt } from "./prompts.ts";
import type { Run } from "./run.ts";

/** Tests the agent's report that it is done. The answer is how the task ends, or a prompt to try again. */
export async function verifyDone(run: Run, progress: Progress): Promise<Ending | { prompt: string }> {
  const { check, project } = run;
  // A check may well pass without the edit, and the agent cannot grant itself the permission.
  const unmade = progress.calls.unmadeEdits(project, progress.startedAt);
  if (unmade.length) {
    const files = oneLine(unmade.map((file) => relative(project, file)).join(", "), 500);
    const reason = `The agent said done, but it was denied permission to edit ${files}. See --permission-mode and --allowedTools.`;
    return { outcome: "blocked", reason };
  }
  if (!check) return { outcome: "done", reason: null };

  const result = await runCheck(check, progress.task.text, run.signal);
  const attempt = progress.checks.push(result);
  run.emit({ type: "check", attempt, ...result });
  if (result.passed) return { outcome: "done", reason: null };
  if (attempt <= check.retries) return { prompt: failedCheckPrompt(check, result) };
  return {
    outcome: "blocked",
    reason: `The check failed ${plural(attempt, "time")} (${result.status}): ${check.command}`,
  };
}
