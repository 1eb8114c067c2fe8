import { oneLine } from "@context-guardian/core/internal";
import { isInside, isStatePath, PROJECT_FOLDER } from "@context-guardian/hooks/internal";
import { join, relative, resolve } from "pathe";
import type { Ending, GitResult, HostShare, TaskReport } from "./events.ts";
import type { Progress } from "./progress.ts";
import type { TaskContext } from "./run.ts";
import { addCost, type Run } from "./run.ts";

/** Sums up what this run did on a task. The report is kept on disk, so its texts are masked. */
export async function reportOnTask(
  run: Run,
  progress: Progress,
  { changed, ...result }: Ending & Partial<GitResult> & { message: string | null; changed: string[] },
): Promise<TaskReport> {
  const { check, project } = run;
  const { task, calls, checks, contexts } = progress;
  const denied = calls.denied.map(async ({ tool, input, editedFiles }) => {
    const files = editedFiles.map((file) => shorten(project, resolve(file)));
    return { tool, input: oneLine(await progress.mask(files.join(", ") || input), 500) };
  });
  const [lastCheck, failedBefore] = [checks.at(-1), !!progress.failedBefore];
  return {
    title: oneLine(task.title),
    line: task.queue?.line ?? null,
    commit: null,
    branch: null,
    ...result,
    ...useOf(contexts),
    contexts: contexts.length,
    hosts: sharesOf(run, contexts),
    filesEdited: listFiles(run, [...calls.editedFiles, ...changed]),
    check:
      check && lastCheck
        ? {
            command: await progress.mask(check.command),
            attempts: checks.length,
            failedBefore,
            ...lastCheck,
          }
        : null,
    denied: await Promise.all(denied),
  };
}

function useOf(contexts: TaskContext[]): Pick<HostShare, "sessions" | "cost"> {
  return {
    sessions: contexts.flatMap(({ session }) => session.id ?? []),
    cost: contexts.length ? contexts.map(({ cost }) => cost).reduce(addCost) : 0,
  };
}

/** One share for each stretch of contexts on one host. */
function sharesOf(run: Run, contexts: TaskContext[]): HostShare[] {
  const starts = contexts.flatMap(({ host }, index) =>
    host === contexts[index - 1]?.host ? [] : { host, index },
  );
  return starts.map(({ host, index }, number) => {
    const stretch = contexts.slice(index, starts[number + 1]?.index);
    return {
      host: host.name,
      ...useOf(stretch),
      filesEdited: listFiles(
        run,
        stretch.flatMap(({ changedFiles }) => changedFiles),
      ),
      metUsageLimit: !!stretch.at(-1)?.metUsageLimit,
    };
  });
}

function listFiles({ system, project }: Run, files: string[]): string[] {
  return [...new Set(files)]
    .filter((file) => !isStatePath(system, file) && !isInside(join(project, PROJECT_FOLDER), file))
    .map((file) => shorten(project, file))
    .sort();
}

function shorten(project: string, file: string): string {
  return isInside(project, file) ? relative(project, file) : file;
}
