// Works out what a request holds from a host's messages and our notes. Nothing here reads or writes a file.
import { belongsTo, isRecord, type Notes } from "./notes.ts";

/** How a note is put among a host's messages. */
export interface NoteFormat<Message> {
  endsInResult(message: Message): boolean;
  /** A copy of such a message, with the text at the end of its last tool result. */
  addToResult(message: Message, text: string): Message;
  /** A message of ours in the user's role, to stand next to `neighbour`. */
  noteBeside(neighbour: Message, text: string): Message;
}

/** How the message that a note follows is found again. */
export interface PlaceFormat<Message> extends NoteFormat<Message> {
  roleOf(message: Message): string;
  /** The index of the stored message with this key, or -1. */
  indexOf(stored: Message[], key: string): number;
  /** Whether a request's message is that stored message, whatever other plugins have added to it. */
  isSame(sent: Message, stored: Message): boolean;
}

/** The part of a conversation that the model is given. */
export interface CurrentContext<Message> {
  /** What the host has stored. Only these can place a note, since other plugins add and drop messages of a request. */
  stored: Message[];
  /** How many of them a rotation has left behind. */
  dropped: number;
  /** When its compaction or rotation took place. Zero for a conversation's first context. */
  start: number;
}

export function currentContext<Message>(
  format: PlaceFormat<Message>,
  stored: Message[],
  { rotations }: Notes,
  compactedAt = 0,
): CurrentContext<Message> {
  for (const { after, at } of rotations.toReversed()) {
    const dropped = at > compactedAt ? format.indexOf(stored, after) + 1 : 0;
    if (dropped) return { stored, dropped, start: at };
  }
  return { stored, dropped: 0, start: compactedAt };
}

/** Whether this context should have a record, and has none whose message is still there. */
export function lacksRecord<Message>(
  format: PlaceFormat<Message>,
  { stored, start }: CurrentContext<Message>,
  { notes }: Notes,
): boolean {
  const records = notes.filter((note) => belongsTo(start, note) && isRecord(note));
  if (!start && !records.length) return false;
  return !records.some(({ place }) => !place || format.indexOf(stored, place.after) >= 0);
}

/** The messages to send: those of the request that belong to this context, and its notes. */
export function withNotes<Message>(
  format: PlaceFormat<Message>,
  { stored, dropped, start }: CurrentContext<Message>,
  { notes }: Notes,
  request: Message[] = stored,
): Message[] {
  const isSystem = (message: Message) => format.roleOf(message) === "system";
  const opensTurn = (message: Message) =>
    !isSystem(message) && format.roleOf(message) !== "assistant" && !format.endsInResult(message);
  const positionAfter = (message: Message) => request.findIndex((sent) => format.isSame(sent, message)) + 1;
  /** Where so many stored messages end in the request, even if another plugin has left some of them out. */
  const endOf = (count: number) => {
    const last = stored.slice(0, count).findLast(positionAfter);
    return last ? positionAfter(last) : request.findIndex((message) => !isSystem(message));
  };
  const first = Math.max(0, endOf(dropped));
  /** A record holds the user's words, so it must not look like a tool's. In a turn, it goes before the steps. */
  const positionOfRecord = (index: number) => {
    // No request may open with a response, as that of a step which was kept would.
    if (dropped && request[first] && format.roleOf(request[first]) === "assistant") return first;
    const before = request.slice(0, Math.max(first, endOf(index + 1)));
    const isInTurn = before.slice(-1).some(format.endsInResult);
    return isInTurn ? Math.max(first, before.findLastIndex(opensTurn) + 1) : before.length;
  };

  const placed = notes.flatMap((note) => {
    const index = note.place?.start === start ? format.indexOf(stored, note.place.after) : -1;
    const follows = stored[index];
    if (!follows) return [];
    // A reminder goes with its message if another plugin drops that, but the newest must be heard.
    const otherwise = index === stored.length - 1 ? request.length : -1;
    const position = isRecord(note) ? positionOfRecord(index) : positionAfter(follows) || otherwise;
    return { text: note.text, follows, position };
  });
  const sent = request.slice(0, first).filter(isSystem);
  for (let next = first; next <= request.length; next++) {
    for (const { text, follows, position } of placed)
      if (position === next) addNote(format, sent, text, follows);
    if (next < request.length) sent.push(request[next] as Message);
  }
  return sent;
}

/**
 * Ends the messages with a note. After a step it goes into the last tool result, since Mistral refuses a user's
 * message there, and GitHub Copilot bills one as a new prompt.
 */
export function addNote<Message>(
  format: NoteFormat<Message>,
  messages: Message[],
  text: string,
  neighbour: Message,
): void {
  const last = messages.at(-1);
  if (last && format.endsInResult(last)) messages[messages.length - 1] = format.addToResult(last, text);
  else messages.push(format.noteBeside(neighbour, text));
}
