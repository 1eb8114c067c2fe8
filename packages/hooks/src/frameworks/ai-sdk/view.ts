import { digestOf, parseStored } from "@context-guardian/core/internal";
import type { ModelMessage } from "ai";
import * as z from "zod/mini";
import { messageOf } from "./messages.ts";

/** A text of ours, and its place: before message `at`, after the message with the fingerprint `follows`. */
interface Insert {
  at: number;
  follows: string;
  text: string;
}

/**
 * The caller's history never holds what `prepareStep` returns. The view says how the model's conversation
 * differs from that history, and is applied again at every step and in every later call.
 */
export interface View {
  version: 1;
  /** Stands in for all that comes before it. */
  opening?: Insert;
  notes: Insert[];
}

const insert = z.object({ at: z.number(), follows: z.string(), text: z.string() });
const schema = z.object({ version: z.literal(1), opening: z.optional(insert), notes: z.array(insert) });

export function parseView(stored: string | undefined): View {
  return stored ? parseStored(schema, stored, "the view") : { version: 1, notes: [] };
}

/** Leaves out what has lost its place, because the caller has edited the history. */
export function fitView(view: View, history: ModelMessage[]): View {
  const fits = ({ at, follows }: Insert) => follows === fingerprint(history[at - 1]);
  const opening = view.opening && fits(view.opening) ? view.opening : undefined;
  return { version: 1, opening, notes: view.notes.filter(fits) };
}

export function insertAt(history: ModelMessage[], at: number, text: string): Insert {
  return { at, follows: fingerprint(history[at - 1]), text };
}

export function applyView({ opening, notes }: View, history: ModelMessage[]): ModelMessage[] {
  const inserts = opening ? [opening, ...notes] : notes;
  return history.flatMap((message, i): ModelMessage[] => [
    ...(i >= (opening?.at ?? 0) || message.role === "system" ? [message] : []),
    ...inserts.filter(({ at }) => at === i + 1).map(({ text }) => ({ role: "user" as const, content: text })),
  ]);
}

/**
 * The opposite of `applyView`. In `ai` 7 the messages that `prepareStep` returned come back at the next step,
 * where `ai` 6 gives the caller's history. `replaced` is the part of that history which the opening stands for.
 */
export function removeView(view: View, messages: ModelMessage[], replaced: ModelMessage[]): ModelMessage[] {
  const notes = new Set(view.notes.map(({ text }) => text));
  const kept = messages.filter((message) => !notes.has(userText(message) ?? ""));
  const opening = view.opening ? kept.findIndex((message) => userText(message) === view.opening?.text) : -1;
  return opening >= 0 && replaced.length ? [...replaced, ...kept.slice(opening + 1)] : kept;
}

function userText(message: ModelMessage): string | undefined {
  return message.role === "user" ? messageOf(message).prompt : undefined;
}

/** Only what survives a round trip through UI messages. */
function fingerprint(message: ModelMessage | undefined): string {
  if (!message) return "";
  const { role, prompt, results } = messageOf(message);
  return digestOf(JSON.stringify([role, prompt, results.map(({ id }) => id).sort()]));
}
