import {
  type Checkpoint,
  type Memory,
  openCheckpoint,
  RESUME_OPENING,
  type ResetCause,
  renderRecord,
  restoreOpening,
  TAG,
  type Words,
  type WorkRecord,
} from "@context-guardian/core/internal";
import { type Advanced, advance, lookForSave } from "../guard/advance.ts";
import { contextOf, type Guarded, restoredPath } from "../guard/context.ts";
import { hostNamed } from "../hosts.ts";
import { join } from "../path.ts";
import { writeAtomically } from "../state/files.ts";
import { withLock } from "../state/lock.ts";
import { refresh, takeCheckpoint } from "./checkpoint.ts";
import { maskSecrets } from "./secrets.ts";

/** Gathers what is known of an agent's work. `ended` is its memory as its context ended. */
export async function workRecord(
  { store, key, agent, snapshot }: Guarded,
  checkpoint: Checkpoint,
  ended: Memory = snapshot.memory,
): Promise<WorkRecord> {
  const saved = await store.read(key, "handoff");
  const handoff = saved ? await maskSecrets(saved) : undefined;
  return { checkpoint, handoff, save: ended.lastSave, ended, subagent: !!agent, now: Date.now() };
}

/** Leaves the whole record where `reader` may read it, and returns as much as its host lets through. */
async function deliver(
  reader: Guarded,
  opening: string,
  record: WorkRecord,
  room: number = hostNamed(reader.session.host).room,
): Promise<string> {
  const wholeText = restoredPath(reader);
  const kept = await writeAtomically(reader.system, wholeText, renderRecord(opening, record)).then(
    () => true,
    (error) => reader.system.log(error),
  );
  return renderRecord(opening, record, { room: room - 1, wholeText: kept ? wholeText : undefined });
}

/** One agent's work, for another to go on with. */
export async function recordFor(reader: Guarded, author: Guarded): Promise<string> {
  return deliver(reader, `${TAG} ${RESUME_OPENING}`, await workRecord(author, await takeCheckpoint(author)));
}

/** Reports a reset to the machine, and gives what is to be put back, if anything. */
export async function reset(guarded: Guarded, cause: ResetCause, room?: number): Promise<Words> {
  const { system, store, key } = guarded;
  // A disk that takes no writes must not keep back what is already on it.
  const outcome = await recordReset(guarded, cause).catch(system.log);
  if (outcome && !outcome.effects.some(({ type }) => type === "restore")) return {};
  const checkpoint = await takeCheckpoint(guarded).catch(async (error) => {
    await system.log(error);
    return refresh(guarded, openCheckpoint(await store.read(key, "checkpoint")));
  });

  const record = await workRecord(guarded, checkpoint, outcome?.before.memory);
  const what = record.handoff ? "the handoff and the checkpoint" : "the checkpoint (no handoff was saved)";
  return {
    toAgent: await deliver(guarded, restoreOpening(cause), record, room),
    toUser: `${TAG} ${guarded.agent ? "A subagent's context" : "Context"} was reset: restored ${what}.`,
  };
}

async function recordReset(guarded: Guarded, cause: ResetCause): Promise<Advanced> {
  await lookForSave(guarded);
  return advance(guarded, { type: "reset", at: Date.now(), cause });
}

/** Of the parallel hooks that find one compaction in the transcript, the first restores while the others wait. */
export function restoreOnce(guarded: Guarded, room?: number): Promise<Words> {
  const { system, session, agent, dir, snapshot } = guarded;
  return withLock(system, join(dir, "restore"), async () => {
    guarded.snapshot = (await contextOf(system, session, agent)).snapshot;
    return guarded.snapshot.memory.resets > snapshot.memory.resets ? {} : reset(guarded, "compaction", room);
  });
}
