import * as z from "zod/mini";
import { anything, maybeText } from "../../../pipeline/transcript/fields.ts";

/** Enough of any row to choose its schema. */
export interface Row {
  type?: unknown;
  timestamp?: unknown;
  /** The row's number in the conversation, from about version 0.150. */
  ordinal?: unknown;
  payload?: Record<string, unknown>;
}

/** Something that is sent to the model: a message, a call, or a call's output. */
export interface ResponseItem {
  type: string;
  id?: string;
  role?: string;
  author?: string;
  call_id?: string;
  name?: string;
  arguments?: string;
  input?: string;
  output?: unknown;
  content: Array<{ text?: string }>;
  internal_chat_message_metadata_passthrough?: { content_item_kinds?: string[] } | null;
}

export const responseItem: z.ZodMiniType<ResponseItem> = z.object({
  type: z.string(),
  id: maybeText,
  role: maybeText,
  author: maybeText,
  call_id: maybeText,
  name: maybeText,
  arguments: maybeText,
  input: maybeText,
  output: anything,
  content: z.catch(z.array(z.object({ text: maybeText })), []),
  internal_chat_message_metadata_passthrough: z.nullish(
    z.object({ content_item_kinds: z.optional(z.array(z.string())) }),
  ),
});

/** What older versions call the events that newer ones report as a completed item. */
const ITEM_TYPES: Record<string, string> = {
  user_message: "UserMessage",
  agent_message: "AgentMessage",
  exec_command_end: "CommandExecution",
  patch_apply_end: "FileChange",
};

/** The fields of what an event reports as done, under the same `type` in every version. */
export type Item = Record<string, unknown>;

export function itemOf({ type, payload }: Row): Item | undefined {
  if (type !== "event_msg" || !payload) return undefined;
  if (payload.type === "item_completed") return (payload.item ?? undefined) as Item | undefined;
  const name = `${payload.type}`;
  return Object.hasOwn(ITEM_TYPES, name)
    ? { ...payload, type: ITEM_TYPES[name], id: payload.call_id }
    : undefined;
}

/** The text of a string, or of a list of parts. */
export function textOf(content: unknown): string {
  if (!Array.isArray(content)) return typeof content === "string" ? content : "";
  return content.flatMap((part) => (typeof part?.text === "string" ? part.text : [])).join("\n");
}
