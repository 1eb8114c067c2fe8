import {
  type Checkpoint,
  MARKER_LENGTH,
  type Memory,
  type Messages,
  marked,
  openCheckpoint,
  RESUME_OPENING,
  type ResetCause,
  renderRecord,
  restoreOpening,
  TAG,
  type WorkRecord,
} from "@context-guardian/core/internal";
import { hostNamed } from "../hosts/index.ts";
import { refresh, takeCheckpoint } from "../journal/checkpoint.ts";
import { join } from "../runtime/path.ts";
import { maskSecrets } from "../secrets/mask.ts";
import { type AgentContext, loadContext, restoredPath } from "../sessions/context.ts";
import { writeAtomically } from "../stores/file.ts";
import { withLock } from "../stores/lock.ts";
import { checkForNewHandoff, type EventResult, sendEvent } from "./send-event.ts";

/** Gathers what is known of an agent's work. `ended` is its memory as its context ended. */
export async function workRecord(
  { store, key, agent, snapshot }: AgentContext,
  checkpoint: Checkpoint,
  ended: Memory = snapshot.memory,
): Promise<WorkRecord> {
  const saved = await store.read(key, "handoff");
  const handoff = saved ? await maskSecrets(saved) : undefined;
  return { checkpoint, handoff, save: ended.lastSave, ended, subagent: !!agent, now: Date.now() };
}

/** Leaves the whole record where `reader` may read it, and returns as much as its host lets through. */
async function deliver(
  reader: AgentContext,
  opening: string,
  record: WorkRecord,
  room: number = hostNamed(reader.session.host).room,
): Promise<string> {
  const wholeText = restoredPath(reader);
  const kept = await writeAtomically(reader.system, wholeText, renderRecord(opening, record)).then(
    () => true,
    (error) => reader.system.log(error),
  );
  const bounds = { room: room - MARKER_LENGTH - 1, wholeText: kept ? wholeText : undefined };
  return marked("restore", renderRecord(opening, record, bounds));
}

/** One agent's work, for another to go on with. */
export async function recordFor(reader: AgentContext, author: AgentContext): Promise<string> {
  return deliver(reader, `${TAG} ${RESUME_OPENING}`, await workRecord(author, await takeCheckpoint(author)));
}

/** Reports a reset to the machine, and gives what is to be put back, if anything. */
export async function reset(context: AgentContext, cause: ResetCause, room?: number): Promise<Messages> {
  const { system, store, key } = context;
  // A disk that takes no writes must not keep back what is already on it.
  const outcome = await recordReset(context, cause).catch(system.log);
  if (outcome && !outcome.effects.some(({ type }) => type === "restore")) return {};
  const checkpoint = await takeCheckpoint(context).catch(async (error) => {
    await system.log(error);
    return refresh(context, openCheckpoint(await store.read(key, "checkpoint")));
  });

  const record = await workRecord(context, checkpoint, outcome?.before.memory);
  const what = record.handoff ? "the handoff and the checkpoint" : "the checkpoint (no handoff was saved)";
  return {
    toAgent: await deliver(context, restoreOpening(cause), record, room),
    toUser: `${TAG} ${context.agent ? "A subagent's context" : "Context"} was reset: restored ${what}.`,
  };
}

async function recordReset(context: AgentContext, cause: ResetCause): Promise<EventResult> {
  await checkForNewHandoff(context);
  return sendEvent(context, { type: "reset", at: Date.now(), cause });
}

/** Of the parallel hooks that find one compaction in the transcript, the first restores while the others wait. */
export function restoreOnce(context: AgentContext, room?: number): Promise<Messages> {
  const { system, session, agent, dir, snapshot } = context;
  return withLock(system, join(dir, "restore"), async () => {
    context.snapshot = (await loadContext(system, session, agent)).snapshot;
    return context.snapshot.memory.resets > snapshot.memory.resets ? {} : reset(context, "compaction", room);
  });
}
