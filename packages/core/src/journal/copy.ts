import type { Checkpoint } from "../checkpoint/checkpoint.ts";
import { addLines } from "./journal.ts";
import { idOf, type Line } from "./line.ts";
import { type JournalPlace, readLines } from "./pages.ts";
import { inReadingOrder } from "./replay.ts";

/** An earlier session's journal, as another session takes it over. */
export interface EarlierJournal {
  session: string;
  checkpoint: Checkpoint;
  lines: Line[];
}

export async function readEarlier(
  place: JournalPlace,
  checkpoint: Checkpoint,
  session: string,
): Promise<EarlierJournal> {
  return { session, checkpoint, lines: inReadingOrder(await readLines(place, checkpoint)) };
}

/**
 * Puts a copy of an earlier journal in front of this one, so that it outlives the earlier session. Lines that
 * were taken back are copied too, since a fork's transcript may repeat them.
 * @param forkedAt For a fork, which shares its parent's context: what the parent did after this is not copied.
 */
export async function copyJournal(
  place: JournalPlace,
  own: Checkpoint,
  earlier: EarlierJournal,
  forkedAt?: number,
): Promise<void> {
  const { session, checkpoint } = earlier;
  const end: Line = { id: idOf("reset", `end of ${session}`), at: 0, kind: "reset" };
  const isShared = ({ at, kind }: Line) => kind === "forgotten" || at <= (forkedAt ?? Infinity);
  await copyLines(place, own, session, forkedAt ? earlier.lines.filter(isShared) : [...earlier.lines, end]);
  own.journal.forgotten = [...new Set([...own.journal.forgotten, ...checkpoint.journal.forgotten])];
  own.continues = [...new Set([...own.continues, ...checkpoint.continues, session])];
  own.calls = Math.max(own.calls, checkpoint.calls);
  own.agentEndedAt ??= checkpoint.agentEndedAt;
  own.workflow ??= checkpoint.workflow;
  own.clearedFrom =
    own.clearedFrom && !own.continues.includes(own.clearedFrom) ? own.clearedFrom : checkpoint.clearedFrom;
}

/** After a /clear that starts another subject, only the pins go along. */
export async function copyPins(
  place: JournalPlace,
  own: Checkpoint,
  { session, lines }: EarlierJournal,
): Promise<void> {
  await copyLines(
    place,
    own,
    session,
    lines.filter(({ kind }) => kind === "pin"),
  );
}

async function copyLines(
  place: JournalPlace,
  own: Checkpoint,
  session: string,
  lines: Line[],
): Promise<void> {
  const copied = new Set((await readLines(place, own)).flatMap(({ id, from }) => (from ? id : [])));
  const missing = lines.filter(({ id }) => !copied.has(id));
  await addLines(
    place,
    own,
    missing.map((line) => ({ ...line, from: line.from ?? session })),
  );
}
