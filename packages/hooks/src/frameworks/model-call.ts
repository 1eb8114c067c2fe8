import { estimateTokens } from "@context-guardian/core";
import { type Message, toolRunsIn } from "./message.ts";
import type { AdapterGuardian } from "./options.ts";
import type { Rotation } from "./rotation.ts";

/** The provider's count for the last assistant message. */
export interface Count {
  input: number | undefined;
  output: number | undefined;
}

/** One step for a framework that shows its messages before each model call. A `note` goes in the user's role. */
export async function beforeModelCall(
  guardian: AdapterGuardian,
  id: string,
  messages: Message[],
  count: Count | undefined,
): Promise<{ note?: string; rotation?: Rotation }> {
  const lastReply = messages.findLastIndex(({ role }) => role === "assistant");
  const known = (await guardian.status(id)).tokens;
  const pending = pendingTokens(messages, lastReply, count, known);
  const { resetDue, tokens, message } = await guardian.step(id, { used: count?.input, pending });

  const lastStep = resetDue && lastReply >= 0 ? toolRunsIn(messages.slice(lastReply)) : undefined;
  return lastStep ? { rotation: { record: await guardian.reset(id), lastStep, tokens } } : { note: message };
}

/** An estimate to use as the count when a history was rewound, and what we know is of a longer one. */
export function recount(messages: Message[]): Count {
  const lastReply = messages.findLastIndex(({ role }) => role === "assistant");
  return { input: tokensOf(messages.slice(0, lastReply + 1)) || 1, output: 0 };
}

/** What the count leaves out or, with no count, what has been added to the `known` tokens. */
function pendingTokens(
  messages: Message[],
  lastReply: number,
  count: Count | undefined,
  known: number,
): number {
  if (count?.input) return (count.output ?? 0) + tokensOf(messages.slice(lastReply + 1));
  if (!known || lastReply < 0) return Math.max(0, tokensOf(messages) - known);
  // The caller may have put in a longer history. Estimates run high on prose, so we rely on only half of one.
  return Math.max(tokensOf(messages.slice(lastReply)), Math.floor(tokensOf(messages) / 2) - known);
}

function tokensOf(messages: Message[]): number {
  return estimateTokens(messages.map(({ content }) => content));
}
