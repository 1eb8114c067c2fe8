import {
  type Checkpoint,
  emptyCheckpoint,
  MARKER_LENGTH,
  type Memory,
  type Messages,
  marked,
  openCheckpoint,
  RESUME_OPENING,
  type ResetCause,
  renderRecord,
  restoreOpening,
  SUMMARY_ADVICE,
  TAG,
  tokensIn,
  type WorkRecord,
} from "@context-guardian/core/internal";
import { restoredPath } from "../handoff/paths.ts";
import { changeCheckpoint, refresh, takeCheckpoint } from "../journal/checkpoint.ts";
import type { Measurement } from "../limits/measurement.ts";
import { join } from "../runtime/path.ts";
import { maskSecrets } from "../secrets/mask.ts";
import type { AgentContext } from "../sessions/context.ts";
import { loadContext } from "../sessions/open-context.ts";
import { writeAtomically } from "../stores/file.ts";
import { withLock } from "../stores/lock.ts";
import type { Outcome } from "./host.ts";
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
  room: number = reader.host.abilities.room,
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
    context.snapshot = (await loadContext(system, context.host, session, agent)).snapshot;
    return context.snapshot.memory.resets > snapshot.memory.resets ? {} : reset(context, "compaction", room);
  });
}

/** A reset within one session. No transcript shows a compaction for it, so the tallies are restarted here. */
export async function rotateInPlace(context: AgentContext): Promise<Messages> {
  const restored = await reset(context, "rotation");
  const { tools, counts } = emptyCheckpoint();
  await changeCheckpoint(context, (current) => ({ ...current, tools, counts })).catch(context.system.log);
  return restored;
}

export async function beforeCompaction(
  context: AgentContext,
  { reading, learnLimit }: Measurement,
  automatic: boolean,
): Promise<Outcome> {
  await sendEvent(context, { type: "look", at: Date.now(), reading: { ...reading, added: 0 } });
  if (automatic && reading.used !== null) await learnLimit?.(tokensIn(context.snapshot));
  await takeCheckpoint(context);
  return { toSummariser: SUMMARY_ADVICE };
}

/** Gives a subagent its parent's record. */
export async function handToSubagent(subagent: AgentContext): Promise<Messages> {
  const parent = await loadContext(subagent.system, subagent.host, subagent.session);
  await checkForNewHandoff(parent);
  return { toAgent: await recordFor(subagent, parent) };
}
