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
import { contextOf, type Guarded } from "../guard/context.ts";
import { hostNamed } from "../hosts.ts";
import { dirname, isAbsolute, join } from "../path.ts";
import { writeAtomically } from "../state/files.ts";
import { isInside, stateDir } from "../state/paths.ts";
import { amendSession, sessionFile } from "../state/session.ts";
import type { System } from "../system.ts";
import { forEachRow } from "../transcript/lines.ts";
import { gitState } from "./git.ts";
import { updateResumption } from "./resumption.ts";
import { maskSecrets } from "./secrets.ts";
import { workflowPosition } from "./workflow.ts";

/** Folds the part of the transcript that `checkpoint` has not seen into it. Nothing is masked yet. */
export function catchUp(guarded: Guarded, checkpoint: Checkpoint): Checkpoint {
  const host = hostNamed(guarded.session.host);
  const transcript = host.transcriptOf(guarded);
  const { activitiesOf } = host.dialect(!!guarded.agent);
  const seen = checkpoint.cursor?.transcript === transcript ? checkpoint.cursor.offset : 0;
  const offset = forEachRow(transcript, seen, (row) => {
    for (const activity of activitiesOf(row)) {
      if (activity.type === "call") anchor(activity.call, guarded.session.cwd);
      fold(checkpoint, activity);
    }
  });
  const { handoffStem } = guarded.session;
  const ours = [stateDir(guarded.system), ...(handoffStem ? [dirname(handoffStem)] : [])];
  checkpoint.edited = checkpoint.edited.filter(({ path }) => !ours.some((folder) => isInside(folder, path)));
  checkpoint.cursor = { transcript, offset };
  return checkpoint;
}

/** Some hosts' tools take paths relative to where the host was started. */
function anchor(call: Call, cwd: string): void {
  const absolute = (path: string) => (isAbsolute(path) ? path : join(cwd, path));
  call.edits &&= call.edits.map(absolute);
  call.reads &&= call.reads.map(absolute);
}

/** Brings `checkpoint` up to date with the transcript, git and the workflow file, and masks it. Stores nothing. */
export async function refresh(guarded: Guarded, checkpoint: Checkpoint): Promise<Checkpoint> {
  const masked = checkpoint.prompts.length;
  const git = guarded.session.project ? gitState(guarded.session.project) : null;
  catchUp(guarded, checkpoint);
  checkpoint.git = await git;
  checkpoint.workflow = await workflowPosition(guarded, checkpoint);
  await maskCheckpoint(checkpoint, maskSecrets, masked);
  return checkpoint;
}

/** Changes the stored checkpoint atomically. A corrupt one is set aside, and made again from the transcript. */
export async function changeCheckpoint(
  { system, store, key, dir }: Guarded,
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

export async function takeCheckpoint(guarded: Guarded): Promise<Checkpoint> {
  const { system, session, agent } = guarded;
  const checkpoint = await changeCheckpoint(guarded, (current) => refresh(guarded, current));
  const workflow = checkpoint.workflow?.path;
  if (!agent && workflow !== session.workflow) await amendSession(system, session, { workflow });
  if (workflow) await updateResumption(guarded, workflow);
  return checkpoint;
}

/** Makes a workflow part of an agent's later checkpoints, as reading the file with a tool would. */
export async function workOn(guarded: Guarded, path: string): Promise<void> {
  await changeCheckpoint(guarded, (current) => ({ ...current, workflow: { path, position: "" } }));
}

export async function checkpointAgent(system: System, id: string, agent: string | undefined): Promise<void> {
  const session = await sessionFile(system, id).read();
  if (session) await takeCheckpoint(await contextOf(system, session, agent));
}
