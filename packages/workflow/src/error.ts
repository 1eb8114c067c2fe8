/** A workflow file that cannot be read or written. The message names the cause. */
export class WorkflowError extends Error {
  override readonly name = "WorkflowError";
}
