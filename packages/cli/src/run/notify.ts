import { oneLine } from "@context-guardian/core/internal";
import { startProgramSync } from "@context-guardian/hooks/internal";
import type { Summary } from "./events.ts";

const TIMEOUT_SECONDS = 60;

/** Runs the user's `notify` command. What a model wrote reaches it only in variables, never as shell text. */
export function notify(command: string, subject: string, summary: Summary, report: string | null): void {
  const env = {
    ...process.env,
    CONTEXT_GUARDIAN_TASK: oneLine(subject, 1000),
    CONTEXT_GUARDIAN_OUTCOME: summary.outcome,
    CONTEXT_GUARDIAN_REASON: oneLine(summary.reason ?? "", 1000),
    CONTEXT_GUARDIAN_CONTEXTS: String(summary.contexts),
    CONTEXT_GUARDIAN_COST: summary.cost?.toFixed(2) ?? "",
    CONTEXT_GUARDIAN_REPORT: report ?? "",
  };
  // Its output goes to stderr, since stdout may be a stream of JSON.
  const options = { shell: true, env, timeout: TIMEOUT_SECONDS * 1000, killSignal: "SIGKILL" as const };
  const { status, signal, error } = startProgramSync(command, [], { ...options, stdio: ["ignore", 2, 2] });
  if (status !== 0)
    console.error(
      `context-guardian: The notify command failed: ${error?.message ?? signal ?? `status ${status}`}`,
    );
}
