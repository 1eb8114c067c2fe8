import { oneLine } from "@context-guardian/core/internal";
import { isInside, isStatePath, maskSecrets, PROJECT_FOLDER } from "@context-guardian/hooks/internal";
import { join, relative } from "pathe";
import type { Ending, TaskReport } from "./events.ts";
import type { Progress } from "./progress.ts";
import type { Run } from "./run.ts";
import { titleOf } from "./session-record.ts";

/** Sums up what this run did on a task. The report is kept on disk, so its texts are masked. */
export async function reportOnTask(
  { system, project, check }: Run,
  { task, calls, checks, lastMessage }: Progress,
  { changed, ...result }: Ending & { sessions: string[]; cost: number; changed: string[] },
): Promise<TaskReport> {
  const shorten = (file: string) => (isInside(project, file) ? relative(project, file) : file);
  const isHandoff = (file: string) =>
    isStatePath(system, file) || isInside(join(project, PROJECT_FOLDER), file);
  const edited = [...new Set([...calls.editedFiles, ...changed])].filter((file) => !isHandoff(file));
  const denied = calls.denied.map(async ({ tool, input, editedFile }) => ({
    tool,
    input: oneLine(await maskSecrets(editedFile ? shorten(editedFile) : input), 500),
  }));
  const lastCheck = checks.at(-1);
  return {
    title: await titleOf(task),
    line: task.queue?.line ?? null,
    ...result,
    contexts: result.sessions.length,
    message: lastMessage && (await maskSecrets(lastMessage)),
    filesEdited: edited.map(shorten).sort(),
    check:
      check && lastCheck
        ? { command: await maskSecrets(check.command), attempts: checks.length, ...lastCheck }
        : null,
    denied: await Promise.all(denied),
  };
}
