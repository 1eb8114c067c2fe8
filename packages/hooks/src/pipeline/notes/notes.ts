import { kindOfNote, marked, outlineOfRecord } from "@context-guardian/core/internal";
import * as z from "zod/mini";

// Some hosts and frameworks build each request anew from their stored messages, and ours are not among them. So we
// keep what we have said, and put it back in the same place every time. It then stays out of the summariser's input,
// ends with its context, and goes when the user takes back the message that it follows.

export const notesSchema = z.object({
  notes: z.array(
    z.object({
      text: z.string(),
      at: z.number(),
      /** Set on a record: when its context started, at the earliest. */
      resetAt: z.optional(z.number()),
      /** The key of the message that it follows, and when its context started. Absent until the next request. */
      place: z.optional(z.object({ after: z.string(), start: z.number() })),
    }),
  ),
  /** Where the host cannot drop messages itself, every request leaves out those up to and including `after`. */
  rotations: z.array(z.object({ after: z.string(), at: z.number() })),
});

export type Notes = z.infer<typeof notesSchema>;
export type Note = Notes["notes"][number];

/** The place of a note that will not be sent again. */
const NOWHERE = { after: "", start: -1 };

export function isRecord({ resetAt }: Note): boolean {
  return resetAt !== undefined;
}

/** A waiting note was written for the next request. A record is of use only if its reset is still there. */
export function belongsTo(start: number, { place, resetAt, at }: Note): boolean {
  if (place) return place.start === start;
  return resetAt === undefined ? at >= start : start >= resetAt;
}

/** Whether a note has been sent, and will be again. */
export function isInUse({ place }: Note): boolean {
  return !!place && place.start !== NOWHERE.start;
}

/**
 * Places the waiting notes after the message with the key `after`, in the context that began at `start`.
 * Of an earlier record, and of other contexts' notes, only what `history` shows is kept: the kind and the headings.
 */
export function placeNotes(notes: Note[], after: string, start: number): Note[] {
  const record = notes.findLast((note) => isRecord(note) && belongsTo(start, note));
  return notes.flatMap((note) => {
    if (isRecord(note) ? note === record : belongsTo(start, note))
      return { ...note, place: note.place ?? { after, start } };
    const kind = note.place && kindOfNote(note.text);
    return kind ? { at: note.at, text: marked(kind, outlineOfRecord(note.text)), place: NOWHERE } : [];
  });
}
