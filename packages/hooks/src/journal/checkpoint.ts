import {
  type Call,
  type Checkpoint,
  CorruptError,
  cellOf,
  emptyCheckpoint,
  fold,
  maskCheckpoint,
  openCheckpoint,
  update,
} from "@context-guardian/core/internal";
import { gitState } from "../runtime/node/git.ts";
import { dirname, isAbsolute, join } from "../runtime/path.ts";
import { maskSecrets } from "../secrets/mask.ts";
import type { AgentContext } from "../sessions/context.ts";
import { updateSession } from "../sessions/session.ts";
import { writeAtomically } from "../stores/file.ts";
import { isInside, stateDir } from "../stores/paths.ts";
import { workflowPosition } from "../workflow/position.ts";
import { updateResumption } from "../workflow/resumption.ts";

/** Folds the part of the transcript that `checkpoint` has not seen into it. Nothing is masked yet. */
export async function catchUp(context: AgentContext, checkpoint: Checkpoint): Promise<Checkpoint> {
  const cursor = await context.host.activitiesSince(
    context,
    JSON.stringify(checkpoint.cursor),
    (activity) => {
      if (activity.type === "call") anchor(activity.call, context.session.cwd);
      fold(checkpoint, activity);
    },
  );
  const { handoffStem } = context.session;
  const ours = [stateDir(context.system), ...(handoffStem ? [dirname(handoffStem)] : [])];
  checkpoint.edited = checkpoint.edited.filter(({ path }) => !ours.some((folder) => isInside(folder, path)));
  checkpoint.cursor = JSON.parse(cursor ?? "null");
  return checkpoint;
}

/** Some hosts' tools take paths relative to where the host was started. */
function anchor(call: Call, cwd: string): void {
  const absolute = (path: string) => (isAbsolute(path) ? path : join(cwd, path));
  call.edits &&= call.edits.map(absolute);
  call.reads &&= call.reads.map(absolute);
}

/** Brings `checkpoint` up to date with the transcript, git and the workflow file, and masks it. Stores nothing. */
export async function refresh(context: AgentContext, checkpoint: Checkpoint): Promise<Checkpoint> {
  const masked = checkpoint.prompts.length;
  const git = context.session.project ? gitState(context.session.project) : null;
  await catchUp(context, checkpoint);
  checkpoint.git = await git;
  checkpoint.workflow = await workflowPosition(context, checkpoint);
  await maskCheckpoint(checkpoint, maskSecrets, masked);
  return checkpoint;
}

/** Changes the stored checkpoint atomically. A corrupt one is set aside, and made again from the transcript. */
export async function changeCheckpoint(
  { system, store, key, dir }: AgentContext,
  change: (current: Checkpoint) => Checkpoint | Promise<Checkpoint>,
): Promise<Checkpoint> {
  let checkpoint!: Checkpoint;
  await update(cellOf(store, key, "checkpoint"), async (stored) => {
    try {
      checkpoint = openCheckpoint(stored);
    } catch (error) {
      if (!(error instanceof CorruptError)) throw error;
      await system.log(error);
      await writeAtomically(system, join(dir, "checkpoint.corrupt"), stored ?? "");
      checkpoint = emptyCheckpoint();
    }
    checkpoint = await change(checkpoint);
    return JSON.stringify(checkpoint);
  });
  return checkpoint;
}

export async function takeCheckpoint(context: AgentContext): Promise<Checkpoint> {
  const { system, session, agent } = context;
  const checkpoint = await changeCheckpoint(context, (current) => refresh(context, current));
  const workflow = checkpoint.workflow?.path;
  if (!agent && workflow !== session.workflow) await updateSession(system, session, { workflow });
  if (workflow) await updateResumption(context, workflow);
  return checkpoint;
}

/** Makes a workflow part of an agent's later checkpoints, as reading the file with a tool would. */
export async function trackWorkflow(context: AgentContext, path: string): Promise<void> {
  await changeCheckpoint(context, (current) => ({ ...current, workflow: { path, position: "" } }));
}
