// A rotation takes two stages, so that other middleware can redact the last step's results before we quote them.
import type { BaseMessage } from "@langchain/core/messages";
import * as z from "zod";
import { toolRunsIn } from "../message.ts";
import type { AdapterGuardian } from "../options.ts";
import { type Rotation, withUnseenResults } from "../rotation.ts";
import { messageOf, ourMessage } from "./messages.ts";

/** How the id of a fresh context's first message begins. The conversation's id follows. */
const OPENING = "context-guardian:";

/** A rotation between its stages. `replyId` names the model's last message, and `tokens` is the old context's size. */
export const startedRotation = z.object({ replyId: z.string(), tokens: z.number() });
type StartedRotation = z.infer<typeof startedRotation>;

/** Replaces the old messages with the record, but leaves the last reply and its tool results as messages. */
export function startRotation(
  id: string,
  messages: BaseMessage[],
  { record, tokens }: Rotation,
): { messages: BaseMessage[]; rotation: StartedRotation } {
  const reply = messages.findLastIndex(({ type }) => type === "ai");
  const system = messages.slice(0, reply).filter(({ type }) => type === "system");
  return {
    messages: [...system, ourMessage(record, OPENING + id), ...messages.slice(reply)],
    rotation: { replyId: messages[reply]?.id ?? "", tokens },
  };
}

/** Moves that reply's calls and results into the record's message. */
export async function finishRotation(
  guardian: AdapterGuardian,
  id: string,
  messages: BaseMessage[],
  rotation: StartedRotation | null | undefined,
): Promise<BaseMessage[]> {
  const reply = rotation ? messages.findIndex((message) => message.id === rotation.replyId) : -1;
  const opening = messages[reply - 1];
  if (!rotation || !opening?.id?.startsWith(OPENING)) return messages;
  const next = messages.findIndex(({ type }, i) => i > reply && type !== "tool");
  const end = next < 0 ? messages.length : next;
  const lastStep = toolRunsIn(messages.slice(reply, end).map(messageOf)) ?? [];
  const text = await withUnseenResults(guardian, id, {
    record: opening.text,
    lastStep,
    tokens: rotation.tokens,
  });
  return messages.toSpliced(reply - 1, end - reply + 1, ourMessage(text, opening.id));
}

/** With no thread, the caller continues a conversation by passing its messages back. */
export function conversationIdIn(messages: BaseMessage[]): string | undefined {
  return messages.find(({ id }) => id?.startsWith(OPENING))?.id?.slice(OPENING.length);
}
