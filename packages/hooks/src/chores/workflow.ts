import type { Checkpoint } from "@context-guardian/core/internal";
import { describePosition, readWorkflow, WorkflowError } from "@context-guardian/core/internal/workflow";
import type { Guarded } from "../guard/context.ts";
import { reallyInside } from "../state/paths.ts";
import type { System } from "../system.ts";

const MAX_WORKFLOW = 2_000_000;

/** The text of a workflow file, refused before it is read if it is no file or too large. */
export async function readWorkflowText(system: System, path: string): Promise<string> {
  const file = await system.stat((await system.realPath(path)) ?? path);
  if (file?.kind !== "file")
    throw new WorkflowError(file ? "It is not a regular file" : "There is no such file");
  if (file.size > MAX_WORKFLOW) throw new WorkflowError("It is over the limit of 2 MB");
  return (await system.read(path)) ?? "";
}

/** Where the workflow stands that the agent last worked on. A file outside the project is never opened. */
export async function workflowPosition(
  { system, session }: Guarded,
  { workflow }: Checkpoint,
): Promise<Checkpoint["workflow"]> {
  if (!workflow || !(await reallyInside(system, session.project, workflow.path))) return null;
  const { path } = workflow;
  try {
    return { path, position: describePosition(readWorkflow(path, await readWorkflowText(system, path))) };
  } catch (error) {
    return { path, position: `It could not be read: ${(error as Error).message}` };
  }
}
