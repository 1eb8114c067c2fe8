// The caller's history never holds what `prepareStep` returns. The view is our notes on that history, which are
// laid over it again at every step and in every later call.
import { digestOf, parseStored } from "@context-guardian/core/internal";
import type { ModelMessage, ToolResultPart } from "ai";
import * as z from "zod/mini";
import { isRecord, type Note, type Notes, notesSchema } from "../../pipeline/notes/notes.ts";
import type { PlaceFormat } from "../../pipeline/notes/request.ts";
import { messageOf } from "./messages.ts";

const VERSION = 2;

const insert = z.object({ at: z.number(), follows: z.string(), text: z.string() });
const schema = z.union([
  z.extend(notesSchema, { version: z.literal(VERSION) }),
  z.object({ version: z.literal(1), opening: z.optional(insert), notes: z.array(insert) }),
]);

export const aiSdkFormat: PlaceFormat<ModelMessage> = {
  roleOf: ({ role }) => role,
  isSame: Object.is,
  indexOf(history, key) {
    const count = Number.parseInt(key, 10);
    return keyAfter(history, count) === key ? count - 1 : -1;
  },
  endsInResult: ({ role, content }) => role === "tool" && content.some(({ type }) => type === "tool-result"),
  addToResult(message, text) {
    const parts = message.content as ToolResultPart[];
    const last = parts.findLast(({ type }) => type === "tool-result");
    const content = parts.map((part) =>
      part === last ? { ...part, output: withText(part.output, text) } : part,
    );
    return { ...message, role: "tool", content };
  },
  noteBeside: (_, content) => ({ role: "user", content }),
};

export function parseView(stored: string | undefined): Notes {
  if (!stored) return { notes: [], rotations: [] };
  const view = parseStored(schema, stored, "the view", VERSION);
  if (view.version === VERSION) return view;
  const keyed = ({ at, follows, text }: z.infer<typeof insert>) => ({ after: `${at}@${follows}`, text });
  return viewOf(view.opening && keyed(view.opening), view.notes.map(keyed));
}

export function storedView(view: Notes): string {
  return JSON.stringify({ ...view, version: VERSION });
}

/** A text of ours, and the key of the message that it follows. */
export interface Placed {
  after: string;
  text: string;
}

/** A view holds one context. @param opening Stands in for all the messages up to its place. */
export function viewOf(opening: Placed | undefined, reminders: Placed[]): Notes {
  const start = opening ? Date.now() : 0;
  const noteOf = ({ after, text }: Placed): Note => ({ text, at: start, place: { after, start } });
  return {
    notes: [...(opening ? [{ ...noteOf(opening), resetAt: start }] : []), ...reminders.map(noteOf)],
    rotations: opening ? [{ after: opening.after, at: start }] : [],
  };
}

/** The key of the place after so many messages. It has only what survives a round trip through UI messages. */
export function keyAfter(history: ModelMessage[], count: number): string {
  const message = history[count - 1];
  if (!message) return "";
  const { role, prompt, results } = messageOf(message);
  return `${count}@${digestOf(JSON.stringify([role, prompt, results.map(({ id }) => id).sort()]))}`;
}

/**
 * In `ai` 7 the messages that `prepareStep` returned come back at the next step, where `ai` 6 gives the caller's
 * history. This takes our own messages out again. `replaced` is the part of that history which the record stands for.
 */
export function removeView(
  { notes }: Notes,
  messages: ModelMessage[],
  replaced: ModelMessage[],
): ModelMessage[] {
  const noteIn = (message: ModelMessage) => {
    const prompt = message.role === "user" && messageOf(message).prompt;
    return notes.find(({ text }) => text === prompt);
  };
  const opening = replaced.length ? messages.findIndex((message) => noteIn(message)?.resetAt) : -1;
  const history = opening < 0 ? messages : [...replaced, ...messages.slice(opening + 1)];
  // Copies, since a caller may use one object for several messages.
  return history.flatMap((message) => {
    const note = noteIn(message);
    return note && !isRecord(note) ? [] : { ...message };
  });
}

function withText(output: ToolResultPart["output"], text: string): ToolResultPart["output"] {
  // A result that has come back to us has its note already.
  if (JSON.stringify(output).includes(JSON.stringify(text).slice(1, -1))) return output;
  if (output.type === "content") return { ...output, value: [...output.value, { type: "text", text }] };
  if (output.type === "execution-denied")
    return { ...output, reason: `${output.reason ?? "The call was denied."}\n\n${text}` };
  const shown = output.type.endsWith("json") ? JSON.stringify(output.value) : output.value;
  return {
    ...output,
    type: output.type.startsWith("error") ? "error-text" : "text",
    value: `${shown}\n\n${text}`,
  };
}
