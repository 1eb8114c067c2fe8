import { type JournalHead, plural } from "@context-guardian/core/internal";
import type { Position } from "@context-guardian/workflow";
import { dirname, relative, resolve } from "../../runtime/path.ts";
import { isInside, reallyInside } from "../../runtime/project.ts";
import type { System } from "../../runtime/system.ts";
import type { AgentContext } from "../../state/context.ts";

const MAX_WORKFLOW = 2_000_000;
const MAX_FILES_TO_READ = 100;

/** Refuses, without opening it, what is not a regular file of a workflow's size. */
export async function checkWorkflowFile(system: System, path: string): Promise<void> {
  const file = await system.stat((await system.realPath(path)) ?? path);
  if (file?.kind !== "file") throw new Error(file ? "It is not a regular file." : "There is no such file.");
  if (file.size > MAX_WORKFLOW) throw new Error("It is over the limit of 2 MB.");
}

export async function readWorkflowText(system: System, path: string): Promise<string> {
  await checkWorkflowFile(system, path);
  const text = (await system.read(path)) ?? "";
  if (text.includes("\0")) throw new Error("It is not UTF-8. Save it as UTF-8.");
  return text;
}

/** Where a workflow stands. Its files to read are made relative to the project, and none leads out of it. */
export async function positionIn(system: System, project: string, path: string): Promise<Position> {
  const { readWorkflow } = await import("@context-guardian/workflow");
  const position = readWorkflow(path, await readWorkflowText(system, path));
  const named = position.filesToRead.slice(0, MAX_FILES_TO_READ);
  const placed = await Promise.all(
    named.map((name) => findInProject(system, project, path, name).catch(() => [])),
  );
  const refused = placed.filter((files) => !files.length).length;
  const remark = `Left out of the files to read, for leading out of the project: ${plural(refused, "path")}.`;
  return {
    ...position,
    filesToRead: [...new Set(placed.flat())],
    disagreements: refused ? [...position.disagreements, remark] : position.disagreements,
  };
}

/** Authors write paths from the project's root, from the workflow's folder, or from one in between. */
async function findInProject(
  system: System,
  project: string,
  workflow: string,
  name: string,
): Promise<string[]> {
  if (name.startsWith("~")) return [];
  const folders = [project];
  for (let at = dirname(workflow); at !== project && isInside(project, at); at = dirname(at))
    folders.push(at);
  const candidates = folders.map((folder) => resolve(folder, name)).filter((path) => isInside(project, path));
  const found = await Promise.all(candidates.map((path) => system.stat(path)));
  const path = candidates.find((_, i) => found[i]) ?? candidates[0];
  return path && (await reallyInside(system, project, path)) ? [relative(project, path) || "."] : [];
}

/** Where the workflow stands that the agent last worked on. A file outside the project is never opened. */
export async function workflowPosition(
  { system, session }: AgentContext,
  { workflow }: JournalHead,
): Promise<string | undefined> {
  if (!workflow || !(await reallyInside(system, session.project, workflow.path))) return undefined;
  const { path } = workflow;
  try {
    const { describePosition } = await import("@context-guardian/workflow");
    return describePosition(await positionIn(system, session.project, path));
  } catch (error) {
    return `It could not be read: ${(error as Error).message}`;
  }
}
