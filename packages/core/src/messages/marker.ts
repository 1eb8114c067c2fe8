import type { ReminderKind } from "../machine/events.ts";
import { TAG } from "../text.ts";

/** The messages that `history` shows. */
export type NoteKind = Exclude<ReminderKind, "carryOn"> | "restore" | "instant";

/** The notes that ask for a handoff. */
export const REQUEST_KINDS: NoteKind[] = ["due", "update", "emergency", "again", "lastCall"];

/** `continue` is a prompt that we send in the user's place. `notice` is anything else. */
export type MessageKind = NoteKind | "carryOn" | "continue" | "notice";

const MARKERS = /^\[context-guardian:(\w+)\]\r?$/gm;
const ENDS_WITH_MARKER = /\n\[context-guardian:\w+\]$/;

/** Ends a message with the line by which we know it again in a transcript, whatever its wording. */
export function marked(kind: MessageKind, text: string): string {
  return `${text}\n[context-guardian:${kind}]`;
}

/** The most characters that `marked` adds. */
export const MARKER_LENGTH: number = marked("emergency", "").length;

/**
 * Whether a text in the user's role is wholly ours: it starts with our tag and ends with a marker. A user who
 * pastes one of our messages and writes before or after it has typed a prompt.
 */
export function isOurPrompt(prompt: string): boolean {
  return prompt.startsWith(TAG) && ENDS_WITH_MARKER.test(prompt.trimEnd());
}

/** Which of our messages a transcript holds. */
export function kindOfNote(text: string): NoteKind | undefined {
  const markers = markersIn(text);
  // A record may quote other markers.
  const kind = markers.includes("restore") ? "restore" : markers.at(-1);
  return kind === "carryOn" || kind === "continue" || kind === "notice" ? undefined : kind;
}

function markersIn(text: string): MessageKind[] {
  return Array.from(text.matchAll(MARKERS), ([, kind]) => kind as MessageKind);
}
