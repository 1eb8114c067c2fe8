import {
  type Activity,
  addActivities,
  addLines,
  type Call,
  type Checkpoint,
  CorruptError,
  changeJournal,
  countPages,
  createIntake,
  emptyCheckpoint,
  entriesIn,
  forgottenIn,
  type JournalEntry,
  type Mask,
  mapOpenCalls,
  maskLines,
  newHandoffLines,
  openCheckpoint,
  readLines,
  readSavedHandoff,
  replay,
  summariseAgain,
} from "@context-guardian/core/internal";
import { dirname, isAbsolute, join } from "../runtime/path.ts";
import { maskSecrets } from "../secrets/mask.ts";
import type { AgentContext } from "../sessions/context.ts";
import { isUnstored } from "../sessions/open-context.ts";
import { updateSession } from "../sessions/session.ts";
import { writeAtomically } from "../stores/file.ts";
import { findProject, isInside, reallyInside, stateDir } from "../stores/paths.ts";
import { updateResumption } from "../workflow/resumption.ts";

/** Adds to a checkpoint in memory what has happened since its cursor, and the handoff that was saved last. */
async function catchUp(context: AgentContext, checkpoint: Checkpoint, mask: Mask): Promise<Checkpoint> {
  const { host, agent } = context;
  const intake = createIntake(checkpoint, agent ? "launcher" : "user");
  let [handoff] = newHandoffLines(checkpoint, await readSavedHandoff(context));
  const { cursor, journal } = checkpoint;
  // Copied and migrated lines come before the first read of the transcript, which may repeat them.
  const mayRepeat = cursor === null && (journal.pages > 0 || journal.latest !== "");
  let isFirst = cursor === null;

  const next = await host.activitiesSince(context, cursor ?? undefined, (activity) => {
    // The tallies of a migrated checkpoint are counted again.
    if (isFirst) Object.assign(checkpoint, { tools: {}, counts: [], open: [] });
    isFirst = false;
    // A handoff takes its place in time, so that it is taken back with the turn that wrote it.
    if (handoff?.at && activity.at > handoff.at) {
      intake.addLine(handoff);
      handoff = undefined;
    }
    if (activity.type !== "call") intake.add(activity);
    else intake.add({ ...activity, call: withOwnPaths(context, checkpoint, activity.call) });
  });
  if (handoff) intake.addLine(handoff);
  checkpoint.cursor = next ?? null;
  if (checkpoint.unreadable) {
    const text = `Part of this session's transcript was not understood, so what is put back after a reset may be incomplete: ${checkpoint.unreadable}. A newer context-guardian may read it.`;
    context.warnings.push({ topic: "unreadable", text });
  }

  await addLines(context, checkpoint, await maskLines(intake.lines(), mask));
  await mapOpenCalls(checkpoint, mask);
  if (mayRepeat && !isFirst) await summariseAgain(context, checkpoint);
  return checkpoint;
}

/** Makes paths absolute, since some hosts' tools take relative ones. Writing a handoff is no edit. */
function withOwnPaths({ system, session }: AgentContext, { cwd }: Checkpoint, call: Call): Call {
  if (!call.edits && !call.reads) return call;
  const absolute = (path: string) => (isAbsolute(path) ? path : join(cwd ?? session.cwd, path));
  const ours = [stateDir(system), ...(session.handoffStem ? [dirname(session.handoffStem)] : [])];
  return {
    ...call,
    edits: call.edits?.map(absolute).filter((path) => !ours.some((folder) => isInside(folder, path))),
    reads: call.reads?.map(absolute),
  };
}

/** A damaged checkpoint is made again, from the journal's pages and the transcript. */
async function openOrRebuild(context: AgentContext, stored: string | undefined): Promise<Checkpoint> {
  const { system, dir } = context;
  try {
    return openCheckpoint(stored);
  } catch (error) {
    if (!(error instanceof CorruptError)) throw error;
    await system.log(error);
    await writeAtomically(system, join(dir, "checkpoint.corrupt"), stored ?? "").catch(system.log);
    const checkpoint = emptyCheckpoint();
    checkpoint.journal.pages = await countPages(context);
    checkpoint.journal.forgotten = forgottenIn(await readLines(context, checkpoint));
    return checkpoint;
  }
}

/** Changes the stored checkpoint atomically. */
export function changeCheckpoint(
  context: AgentContext,
  change: (checkpoint: Checkpoint) => unknown,
): Promise<Checkpoint> {
  return changeJournal(context, change, (stored) => openOrRebuild(context, stored));
}

/** The checkpoint as it would be now. Nothing is stored. */
export async function previewCheckpoint(
  context: AgentContext,
  mask: Mask = maskSecrets,
): Promise<Checkpoint> {
  const stored = await context.store.read(context.key, "checkpoint");
  return catchUp(context, await openOrRebuild(context, stored), mask);
}

/** As `previewCheckpoint`, for callers that want only counts and paths: its texts are not masked. */
export function currentFigures(context: AgentContext): Promise<Checkpoint> {
  return previewCheckpoint(context, (text) => text);
}

/** Brings the stored journal up to date, and nothing else. */
export function updateJournal(context: AgentContext): Promise<Checkpoint> {
  return changeCheckpoint(context, (checkpoint) => catchUp(context, checkpoint, maskSecrets));
}

/** Brings the stored journal up to date, and then what follows from it for the session and its workflow file. */
export async function takeCheckpoint(context: AgentContext): Promise<Checkpoint> {
  const { system, session, agent } = context;
  const checkpoint = await updateJournal(context);
  const path = checkpoint.workflow?.path;
  const workflow = path && (await reallyInside(system, session.project, path)) ? path : undefined;
  const worktree = checkpoint.cwd ? await findProject(system, checkpoint.cwd) : undefined;
  if (!agent && (workflow !== session.workflow || worktree !== session.worktree))
    await updateSession(system, session, { workflow, worktree });
  if (workflow) await updateResumption(context, workflow);
  return checkpoint;
}

/** A disk that takes no writes must not keep back what the transcript and the stored journal hold. */
export function takeCheckpointIfPossible(context: AgentContext): Promise<Checkpoint> {
  return takeCheckpoint(context).catch(async (error) => {
    await context.system.log(error);
    return previewCheckpoint(context);
  });
}

/** The entries that stand now. What is new is stored too, unless `store` is false or the session is unknown. */
export async function currentEntries(context: AgentContext, { store = true } = {}): Promise<JournalEntry[]> {
  // Reading must not change a workflow file, as taking a checkpoint may, nor fail on a disk that takes no writes.
  const stored =
    store && !isUnstored(context) ? await updateJournal(context).catch(() => undefined) : undefined;
  const checkpoint = stored ?? (await previewCheckpoint(context));
  return entriesIn(replay(await readLines(context, checkpoint)).lines);
}

/** Adds something that no transcript shows, after all that the transcript does. */
export async function addToJournal(context: AgentContext, activity: Activity): Promise<void> {
  await changeCheckpoint(context, async (checkpoint) => {
    await catchUp(context, checkpoint, maskSecrets);
    await addActivities(context, checkpoint, [activity], maskSecrets);
  });
}

/** Makes a workflow part of an agent's later records, as reading the file with a tool would. */
export async function trackWorkflow(context: AgentContext, path: string): Promise<void> {
  await changeCheckpoint(context, (checkpoint) => Object.assign(checkpoint, { workflow: { path } }));
}
