import { type Activity, type Call, estimateTokens, isOurPrompt } from "@context-guardian/core/internal";
import * as z from "zod/mini";
import { type MessageFormat, messageFormat } from "../../in-process/conversation.ts";
import { argumentsLine, maybeText } from "../../transcript/fields.ts";
import type { Content, Message } from "./api.ts";

export const CUSTOM_TYPE = "context-guardian";

const toolInput = z.object({ command: maybeText, path: maybeText });

/** pi puts a skill's text, or that of each `@file` argument, in front of what the user typed. */
const SKILL = /^<skill name="([^"]+)" location="[^"]+">\n[\s\S]*?\n<\/skill>\s*/;
const FILE = /^<file name="([^"]+)">[\s\S]*?<\/file>\n/;

export const piFormat: MessageFormat<Message> = messageFormat({
  roleOf: ({ role }) => role,
  timeOf: ({ timestamp }) => timestamp,
  activitiesOf,
  isSummary: ({ role }) => role === "compactionSummary",
  isSame: (one, other) =>
    one.timestamp === other.timestamp && one.role === other.role && one.toolCallId === other.toolCallId,
  endsInResult: ({ role }) => role === "toolResult",
  addToResult: ({ content = [], ...message }, text) => ({
    ...message,
    content: typeof content === "string" ? `${content}\n\n${text}` : [...content, { type: "text", text }],
  }),
  noteBeside: ({ timestamp }, content) => ({
    role: "custom",
    customType: CUSTOM_TYPE,
    content,
    display: false,
    timestamp,
  }),
});

export function activitiesOf(message: Message): Activity[] {
  const { role, timestamp: at, toolCallId = "", command = "", output = "" } = message;
  const id = `${role}@${at}`;
  const text = textOf(message.content);
  switch (role) {
    case "user":
      return [
        isOurPrompt(text) ? { type: "note", at, text } : { type: "prompt", at, id, ...typedPart(text) },
      ];
    case "custom":
      return message.customType === CUSTOM_TYPE ? [{ type: "note", at, text }] : [];
    case "bashExecution":
      // The user ran it with `!!` to keep it from the model, so `recall` must not find it.
      return message.excludeFromContext ? [] : [{ type: "shell", at, id, command, output }];
    case "assistant":
      return fromAssistant(message, id, text);
    case "toolResult": {
      const result = { type: "result", at, id: toolCallId, tokens: estimateTokens(message.content) } as const;
      if (!message.isError) return [{ ...result, output: text }];
      const exitCode = /Command exited with code (\d+)$/.exec(text.slice(-40))?.[1];
      return [{ ...result, error: text, exitCode: exitCode ? Number(exitCode) : undefined }];
    }
    default:
      return [];
  }
}

function fromAssistant(
  { timestamp: at, content, usage, model = "", stopReason }: Message,
  id: string,
  text: string,
): Activity[] {
  // pi does not trust the count of a response that broke off.
  const isWhole = usage && stopReason !== "aborted" && stopReason !== "error";
  const total = isWhole
    ? usage.totalTokens || usage.input + usage.output + usage.cacheRead + usage.cacheWrite
    : 0;
  const output = isWhole ? usage.output : 0;
  const activities: Activity[] = [
    { type: "response", at, id, used: total - output, output, model, cost: usage?.cost?.total },
  ];
  if (text && stopReason !== "error") activities.push({ type: "reply", at, id, text });
  for (const block of Array.isArray(content) && isWhole ? content : []) {
    if (block.type !== "toolCall") continue;
    const call = callOf(block.name ?? "", block.arguments);
    activities.push({ type: "call", at, id: block.id ?? "", tokens: estimateTokens(block.arguments), call });
  }
  return stopReason === "aborted" ? [...activities, { type: "interrupt", at }] : activities;
}

function callOf(tool: string, input: unknown): Call {
  const { command, path } = toolInput.safeParse(input).data ?? {};
  if (path && (tool === "write" || tool === "edit")) return { tool, edits: [path] };
  if (path && tool === "read") return { tool, reads: [path] };
  if (tool === "bash" || tool === "powershell") return { tool, command };
  return { tool, input: argumentsLine(input) };
}

function typedPart(prompt: string): { text: string; attachments: string[] } {
  const attachments: string[] = [];
  let text = prompt.replace(SKILL, "/skill:$1 ");
  for (let file = FILE.exec(text); file?.[1]; file = FILE.exec(text)) {
    attachments.push(file[1]);
    text = text.slice(file[0].length);
  }
  return { text, attachments };
}

function textOf(content: Content = ""): string {
  if (typeof content === "string") return content;
  return content.flatMap(({ type, text }) => (type === "text" && text ? text : [])).join("\n");
}
