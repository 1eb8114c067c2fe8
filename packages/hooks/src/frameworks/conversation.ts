import { estimateTokens } from "@context-guardian/core";
import type { Embedded } from "./options.ts";
import type { Exchange } from "./rotation.ts";

/** A framework's message, as far as the guardian needs to understand it. */
export interface Message {
  role: "system" | "user" | "assistant" | "tool";
  /** What the user typed, if they typed this. */
  prompt?: string;
  /** All that costs tokens. */
  content: unknown;
  calls: Array<{ id: string; tool: string; input: unknown }>;
  results: Array<{ id: string; output: unknown }>;
}

/** The provider's count for the last assistant message. */
export interface Count {
  input: number | undefined;
  output: number | undefined;
}

export interface Directions {
  /** To add at the end, in the user's role. */
  note?: string;
  /**
   * A rotation: replace the messages before `keepFrom`, other than the system's, with the record and the
   * results of `lastStep`. `tokens` is the size of the context that ends.
   */
  fresh?: { record: string; lastStep: Exchange[]; tokens: number; keepFrom: number };
}

/** A file's bytes say nothing of its tokens, so it counts as one image. */
export function weighable(part: { type: string }): object {
  return /^(file|document|media|audio|video)/.test(part.type) ? { type: "image" } : part;
}

/** One step for a framework that shows its messages before each model call. */
export async function beforeModelCall(
  guardian: Embedded,
  id: string,
  messages: Message[],
  count: Count | undefined,
): Promise<Directions> {
  const answered = messages.findLastIndex(({ role }) => role === "assistant");
  // Prompts that the model has not answered stay as they are, attachments and all.
  const keepFrom = endOfLastStep(messages);
  const before = await guardian.status(id);

  const pending = pendingOf(messages, answered, count, before.tokens);
  const advice = await guardian.step(id, { used: count?.input, pending });

  const last = advice.resetDue && answered >= 0 ? exchangesOf(messages.slice(answered)) : undefined;
  const fresh = last && { record: await guardian.reset(id), lastStep: last, tokens: advice.tokens, keepFrom };
  return fresh ? { fresh } : { note: advice.message };
}

/** The index after the last reply or tool result. Any prompts from there on are not answered yet. */
export function endOfLastStep(messages: Message[]): number {
  return messages.findLastIndex(({ role }) => role === "assistant" || role === "tool") + 1;
}

/** What the count leaves out or, with no count, what has been added to the `known` tokens. */
function pendingOf(messages: Message[], answered: number, count: Count | undefined, known: number): number {
  const tokensFrom = (start: number) => estimateTokens(messages.slice(start).map(({ content }) => content));
  if (count?.input) return (count.output ?? 0) + tokensFrom(answered + 1);
  if (!known || answered < 0) return Math.max(0, tokensFrom(0) - known);
  // The caller may have put in a longer history. Estimates run high on prose, so only half of one is sure.
  return Math.max(tokensFrom(answered), Math.floor(tokensFrom(0) / 2) - known);
}

/** Stores what these messages say. What is stored already is not stored again. */
export async function keepMessages(guardian: Embedded, id: string, messages: Message[]): Promise<void> {
  await guardian.prompt(
    id,
    messages.flatMap(({ prompt }) => prompt ?? []),
  );
}

/** Undefined while a call awaits its result, which a provider's own tool may bring a step later. */
export function exchangesOf(messages: Message[]): Exchange[] | undefined {
  const outputs = new Map(messages.flatMap(({ results }) => results.map(({ id, output }) => [id, output])));
  const calls = messages.flatMap(({ calls }) => calls);
  if (!calls.every(({ id }) => outputs.has(id))) return undefined;
  return calls.map(({ id, tool, input }) => ({ tool, input, output: outputs.get(id) }));
}
