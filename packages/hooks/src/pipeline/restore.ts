import {
  MARKER_LENGTH,
  type Messages,
  marked,
  RESUME_OPENING,
  type ResetCause,
  renderRecord,
  resetsIn,
  restoreOpening,
  type Snapshot,
  SUMMARY_ADVICE,
  TAG,
  tokensIn,
  type WorkRecord,
} from "@context-guardian/core/internal";
import { restoredPath } from "../handoff/paths.ts";
import { addToJournal, takeCheckpoint, takeCheckpointIfPossible } from "../journal/checkpoint.ts";
import { workRecord } from "../journal/record.ts";
import type { Measurement } from "../limits/measurement.ts";
import { join } from "../runtime/path.ts";
import type { AgentContext } from "../sessions/context.ts";
import { loadContext } from "../sessions/open-context.ts";
import { writeAtomically } from "../stores/file.ts";
import { withLock } from "../stores/lock.ts";
import type { Outcome } from "./host.ts";
import { checkForNewHandoff, type EventResult, sendEvent } from "./send-event.ts";

async function currentRecord(context: AgentContext, ended?: Snapshot): Promise<WorkRecord> {
  return workRecord(context, await takeCheckpointIfPossible(context), ended);
}

/** Leaves the whole record where `reader` may read it, and returns as much as its host lets through. */
async function deliverRecord(
  reader: AgentContext,
  opening: string,
  record: WorkRecord,
  room: number = reader.host.abilities.room,
): Promise<string> {
  const wholeText = await writeWholeRecord(reader, restoredPath(reader), renderRecord(opening, record));
  const recall = reader.host.abilities.recall ?? "the recall tool";
  return marked(
    "restore",
    renderRecord(opening, record, { room: room - MARKER_LENGTH - 1, wholeText, recall }),
  );
}

/** Returns the path if a record may name it: the file was written, and the host lets its model read it. */
export async function writeWholeRecord(
  { system, host }: AgentContext,
  path: string,
  text: string,
): Promise<string | undefined> {
  if (host.abilities.readsOnlyProject) return undefined;
  return writeAtomically(system, path, text).then(() => path, system.log);
}

/** The record of one agent's work, for another agent that goes on with it. */
export async function recordFor(reader: AgentContext, author: AgentContext): Promise<string> {
  return deliverRecord(reader, `${TAG} ${RESUME_OPENING}`, await currentRecord(author));
}

/** Reports a reset to the machine, and gives what is to be put back, if anything. */
export async function reset(context: AgentContext, cause: ResetCause, room?: number): Promise<Messages> {
  // Even if nothing can be written, what is already stored is restored.
  const outcome = await recordReset(context, cause).catch(context.system.log);
  if (outcome && !outcome.effects.some(({ type }) => type === "restore")) return {};
  const record = await currentRecord(context, outcome?.before);
  const what = record.handoff
    ? "the handoff and the record of the work"
    : "the record of the work (no handoff was saved)";
  return {
    toAgent: await deliverRecord(context, restoreOpening(cause), record, room),
    toUser: `${TAG} ${context.agent ? "A subagent's context" : "Context"} was reset: restored ${what}.`,
  };
}

/** The record for a context that has lost its own, as after a fork or an undo. The machine's state stays. */
export async function restoreAgain(
  context: AgentContext,
  room?: number,
  opening: string = restoreOpening("compaction"),
): Promise<Messages> {
  const record = await currentRecord(context);
  return { toAgent: await deliverRecord(context, opening, record, room) };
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
    return resetsIn(context.snapshot) > resetsIn(snapshot) ? {} : reset(context, "compaction", room);
  });
}

/** A reset within one session. No transcript shows a compaction for it, so the journal is told here. */
export async function rotateInPlace(context: AgentContext): Promise<Messages> {
  const restored = await reset(context, "rotation");
  await addToJournal(context, { type: "compaction", at: Date.now(), automatic: true, tokens: null }).catch(
    context.system.log,
  );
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
