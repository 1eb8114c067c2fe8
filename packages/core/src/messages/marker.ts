import type { ReminderKind } from "../machine/events.ts";

export type NoteKind = Exclude<ReminderKind, "carryOn"> | "restore";

/** A phrase that only one kind of message has in its first line. A test holds these to the wording. */
const PHRASES: Array<[NoteKind, RegExp]> = [
  ["restore", /This is a record/],
  ["headsUp", /Nothing is due yet/],
  ["emergency", /Very little room is left/],
  ["lastCall", /before this turn ends/],
  ["update", /an update is due/],
  ["due", /A handoff is due/],
  ["again", /still due|Handoff due/],
  ["saved", /Handoff saved/],
];

/** Which of our messages a transcript holds. */
export function kindOfNote(text: string): NoteKind | undefined {
  const [opening = ""] = text.split("\n", 1);
  return PHRASES.find(([, phrase]) => phrase.test(opening))?.[0];
}
