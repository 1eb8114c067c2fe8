import { marked, outlineOfRecord } from "@context-guardian/core/internal";
import { isOurs, keyOf, type MessageFormat } from "./conversation.ts";
import type { Note, Notes } from "./notes.ts";

// Works out what a request holds from the host's messages and our notes. Nothing here reads or writes a file.

/** The part of a conversation that the model is given. */
export interface CurrentContext<Message> {
  messages: Message[];
  /** When its compaction or rotation took place. Zero for a session's first context. */
  start: number;
  /** The last message that a rotation left out. */
  rotatedAfter?: Message;
}

export function currentContext<Message>(
  format: MessageFormat<Message>,
  messages: Message[],
  { rotations }: Notes,
): CurrentContext<Message> {
  const start = format.compactionTime(messages) ?? 0;
  for (const { after, at } of rotations.toReversed()) {
    const index = at > start ? indexOf(format, messages, after) : -1;
    if (index >= 0) return { messages: messages.slice(index + 1), start: at, rotatedAfter: messages[index] };
  }
  return { messages, start };
}

/** Whether this context should have a record, and has none whose message is still there. */
export function lacksRecord<Message>(
  format: MessageFormat<Message>,
  context: CurrentContext<Message>,
  { notes }: Notes,
): boolean {
  const records = notes.filter((note) => belongsTo(context.start, note) && isRecord(note));
  if (!context.start && !records.length) return false;
  return !records.some(({ place }) => !place || positionOf(format, context, place.after) !== undefined);
}

/** Places the waiting notes after the last message. Of earlier records, only the headings are kept, for `history`. */
export function placeNotes(notes: Note[], after: string, start: number): Note[] {
  return notes.flatMap((note) => {
    if (!note.place) return belongsTo(start, note) ? { ...note, place: { after, start } } : [];
    if (note.place.start === start || !isRecord(note)) return note;
    return {
      at: note.at,
      text: marked("restore", outlineOfRecord(note.text)),
      place: { after: "", start: -1 },
    };
  });
}

export function withNotes<Message>(
  format: MessageFormat<Message>,
  context: CurrentContext<Message>,
  { notes }: Notes,
): Message[] {
  const request = [...context.messages];
  // From the last to the first, so that each position still holds.
  for (const { text, place } of notes.toReversed()) {
    const position = place?.start === context.start ? positionOf(format, context, place.after) : undefined;
    const previous =
      position === undefined ? undefined : (context.messages[position - 1] ?? context.rotatedAfter);
    if (previous) request.splice(position ?? 0, 0, format.noteAfter(previous, text));
  }
  return request;
}

/** What a summariser may read: nothing that a rotation has left behind, and no prompt of ours. */
export function forSummariser<Message>(
  format: MessageFormat<Message>,
  messages: Message[],
  notes: Notes,
): Message[] {
  return currentContext(format, messages, notes).messages.filter((message) => !isOurs(format, message));
}

/** A waiting note was written for the next request. A record is of use only if its reset is still there. */
function belongsTo(start: number, { place, resetAt, at }: Note): boolean {
  if (place) return place.start === start;
  return resetAt === undefined ? at >= start : start >= resetAt;
}

function isRecord({ resetAt }: Note): boolean {
  return resetAt !== undefined;
}

/** Where a note that follows this message goes. Undefined if the message is gone. */
function positionOf<Message>(
  format: MessageFormat<Message>,
  { messages, rotatedAfter }: CurrentContext<Message>,
  after: string,
): number | undefined {
  if (rotatedAfter && keyOf(format, rotatedAfter) === after) return 0;
  return indexOf(format, messages, after) + 1 || undefined;
}

function indexOf<Message>(format: MessageFormat<Message>, messages: Message[], key: string): number {
  const time = Number(key.slice(key.indexOf("@") + 1));
  return messages.findLastIndex(
    (message) => format.timeOf(message) === time && keyOf(format, message) === key,
  );
}
