import { statSync } from "node:fs";
import { oneLine, workflowKind } from "@context-guardian/core/internal";
import {
  findProject,
  isInside,
  positionIn,
  reallyInside,
  type System,
} from "@context-guardian/hooks/internal";
import type { Position } from "@context-guardian/workflow";
import { dirname, resolve } from "pathe";
import { glob } from "tinyglobby";

export interface Workflow {
  path: string;
  project: string;
  position: Position;
}

const SEARCH = { levels: 12, seconds: 10, files: 200 };
/** Dependencies, blank forms, finished work, and other checkouts of this repository. */
const IGNORED = "**/{.git,node_modules,.venv,templates,archive,.claude/worktrees}/**";

/** Resolves a path that the user named, and finds its project. Any path is allowed, but no link out of a project. */
export async function resolveNamedPath(
  system: System,
  given: string,
): Promise<{ path: string; project: string }> {
  const path = resolve(given);
  const real = await system.realPath(path);
  if (!real) throw new Error(`${oneLine(given, 500)}: There is no such file or folder.`);
  const here = await findProject(system, process.cwd());
  const folder = statSync(real).isDirectory() ? path : dirname(path);
  const root = await findProject(system, folder);
  if (!(await reallyInside(system, isInside(here, path) ? here : root, path)))
    throw new Error(
      `${oneLine(given, 500)}: It links out of the project. If you mean its target, name that.`,
    );
  const isOwnRepository = !!(await system.stat(resolve(root, ".git")));
  return {
    // The file's name chooses the reader, so a link's name is kept if its target has no known one.
    path: workflowKind(real) || folder === path ? real : path,
    project: isInside(here, real) && !isOwnRepository ? here : root,
  };
}

/** Puts the file's name in front of whatever goes wrong with it. */
export function namingFile<T>(path: string, work: Promise<T>): Promise<T> {
  return work.catch((error: Error) => {
    throw new Error(`${oneLine(path, 500)}: ${oneLine(error.message, 500)}`);
  });
}

export async function openWorkflow(system: System, project: string, path: string): Promise<Workflow> {
  return { path, project, position: await namingFile(path, positionIn(system, project, path)) };
}

/** The workflows under a folder, and a message for each file that cannot be read. No link is followed. */
export async function workflowsIn(
  system: System,
  project: string,
  folder: string,
): Promise<{ workflows: Workflow[]; unreadable: string[] }> {
  const signal = AbortSignal.timeout(SEARCH.seconds * 1000);
  const files = await glob("**/*.{md,yaml,yml}", {
    cwd: folder,
    absolute: true,
    dot: true,
    caseSensitiveMatch: false,
    followSymbolicLinks: false,
    deep: SEARCH.levels,
    ignore: IGNORED,
    signal,
  });
  const paths = files.filter(workflowKind).sort();
  if (signal.aborted || paths.length > SEARCH.files) {
    const limit = signal.aborted ? `${SEARCH.seconds} seconds` : `${SEARCH.files} workflow files`;
    throw new Error(`The search of ${folder} passed the limit of ${limit}. Name a file or a smaller folder.`);
  }

  const [workflows, unreadable]: [Workflow[], string[]] = [[], []];
  for (const path of paths) {
    await openWorkflow(system, project, path).then(
      (workflow) => looksLikeWorkflow(workflow.position) && workflows.push(workflow),
      (error: Error) => unreadable.push(error.message),
    );
  }
  return { workflows, unreadable };
}

/** A page called state.md may be about anything. */
function looksLikeWorkflow({ kind, phase, status, nextAction, progress }: Position): boolean {
  return kind === "continuation-prompt" || !!(phase || status || nextAction || progress.length);
}

/** Whether `tracker` is the WORKTRACKER.md that is kept beside or above an ORCHESTRATION.yaml. */
export function isTrackerOf(tracker: Workflow, { path, position }: Workflow): boolean {
  const isPair = tracker.position.kind === "worktracker" && position.kind === "orchestration";
  return isPair && isInside(dirname(tracker.path), path);
}
