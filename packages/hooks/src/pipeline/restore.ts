import {
  limitIn,
  MARKER_LENGTH,
  type Messages,
  marked,
  RESUME_OPENING,
  type RenderedRecord,
  type ResetCause,
  recordSize,
  renderRecord,
  resetsIn,
  restoreOpening,
  SUMMARY_ADVICE,
  TAG,
  tokensIn,
  type WorkRecord,
} from "@context-guardian/core/internal";
import type { AgentContext } from "../state/context.ts";
import { agentPath } from "../state/folder.ts";
import { withLock } from "../state/lock.ts";
import type { Measurement } from "../state/measurement.ts";
import { loadContext } from "../state/open-context.ts";
import type { Outcome } from "./host.ts";
import { addToJournal, updateJournal } from "./journal.ts";
import { currentRecord } from "./record.ts";
import { checkForNewHandoff, type EventResult, sendEvent } from "./send-event.ts";

/** The record in the size that `reader` should get, or as much as its host lets through. */
async function deliverRecord(
  reader: AgentContext,
  opening: string,
  record: WorkRecord,
  cause: ResetCause,
  room: number = reader.host.abilities.room,
): Promise<RenderedRecord> {
  const { text, contents } = renderRecord(opening, record, {
    size: (await recordSizeFor(reader, cause)) - MARKER_LENGTH,
    room: room - MARKER_LENGTH - 1,
    costOf: reader.host.abilities.costOf,
    recall: reader.host.abilities.recall ?? "the recall tool",
  });
  return { text: marked("restore", text), contents };
}

/** A context that has not been measured yet has no limit in its snapshot. */
export async function recordSizeFor(context: AgentContext, cause: ResetCause): Promise<number> {
  const limit = limitIn(context.snapshot) || (await context.host.measure(context)).reading.limit;
  return recordSize(context.policy, limit, cause);
}

/** What a compaction would restore now, on a host with no cap. */
export async function recordAfterCompaction(context: AgentContext, record: WorkRecord): Promise<string> {
  return (await deliverRecord(context, restoreOpening("compaction"), record, "compaction", Infinity)).text;
}

/** The record of one agent's work, for another agent that goes on with it. */
export async function recordFor(reader: AgentContext, author: AgentContext, room?: number): Promise<string> {
  const record = await currentRecord(author);
  // A subagent would find its own launch there, and might wait for itself.
  if (reader.agent) record.head = { ...record.head, open: [] };
  return (await deliverRecord(reader, `${TAG} ${RESUME_OPENING}`, record, "rotation", room)).text;
}

/** Reports a reset to the machine, and gives what is to be put back, if anything. */
export async function restoreAfterReset(
  context: AgentContext,
  cause: ResetCause,
  room?: number,
): Promise<Messages> {
  // Even if nothing can be written, what is already stored is restored.
  const outcome = await noteReset(context, cause).catch(context.system.log);
  if (outcome && !outcome.restores) return {};
  const record = await currentRecord(context, outcome?.before);
  const { text, contents } = await deliverRecord(context, restoreOpening(cause), record, cause, room);
  return {
    toAgent: text,
    toUser: `${TAG} ${context.agent ? "A subagent's context" : "Context"} was reset: restored ${contents}.`,
  };
}

/** The record for a context that has lost its own, as after a fork or an undo. The machine's state stays. */
export async function restoreAgain(
  context: AgentContext,
  room?: number,
  opening: string = restoreOpening("compaction"),
): Promise<Messages> {
  const record = await currentRecord(context);
  return { toAgent: (await deliverRecord(context, opening, record, "compaction", room)).text };
}

async function noteReset(context: AgentContext, cause: ResetCause): Promise<EventResult> {
  await checkForNewHandoff(context);
  return sendEvent(context, { type: "reset", at: Date.now(), cause });
}

/** Of the parallel hooks that find one compaction in the transcript, the first restores while the others wait. */
export function restoreOnce(context: AgentContext, room?: number): Promise<Messages> {
  const { system, session, agent, snapshot } = context;
  return withLock(system, agentPath(context, "restore"), async () => {
    context.snapshot = (await loadContext(system, context.host, session, agent)).snapshot;
    return resetsIn(context.snapshot) > resetsIn(snapshot)
      ? {}
      : restoreAfterReset(context, "compaction", room);
  });
}

/** A reset within one session. No transcript shows a compaction for it, so the journal is told here. */
export async function resetInPlace(
  context: AgentContext,
  cause: ResetCause,
  room?: number,
): Promise<Messages> {
  const restored = await restoreAfterReset(context, cause, room);
  await addToJournal(context, { type: "compaction", at: Date.now(), automatic: true, tokens: null }).catch(
    context.system.log,
  );
  return restored;
}

export async function beforeCompaction(
  context: AgentContext,
  { reading, learning }: Measurement,
  automatic: boolean,
): Promise<Outcome> {
  await sendEvent(context, { type: "look", at: Date.now(), reading: { ...reading, added: 0 } });
  if (automatic && reading.used !== null)
    await learning?.learn(tokensIn(context.snapshot)).catch(context.system.log);
  await updateJournal(context);
  return { toSummariser: SUMMARY_ADVICE };
}

/** Gives a subagent its parent's record. */
export async function handToSubagent(subagent: AgentContext): Promise<Messages> {
  const parent = await loadContext(subagent.system, subagent.host, subagent.session);
  await checkForNewHandoff(parent);
  return { toAgent: await recordFor(subagent, parent) };
}
