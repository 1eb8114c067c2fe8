import {
  type Activity,
  type Call,
  endsInNoSummary,
  estimateTokens,
  isOurPrompt,
  type Standing,
  standingSkill,
} from "@context-guardian/core/internal";
import * as z from "zod/mini";
import { activitiesFrom, authorsOf, expandedFrom } from "../../pipeline/transcript/authors.ts";
import { argumentsLine, maybeText } from "../../pipeline/transcript/fields.ts";
import { type MessageFormat, messageFormat } from "../shared/in-process/conversation.ts";
import type { Content, Message } from "./api.ts";

export const CUSTOM_TYPE = "context-guardian";

const toolInput = z.object({ command: maybeText, path: maybeText });

/** pi puts a skill's text, or that of each `@file` argument, before what was typed. It may hold the closing tag. */
const SKILL = /^<skill name="([^"]+)" location="[^"]+">\n[\s\S]*\n<\/skill>\s*/;
const SKILL_FILE = /([^\\/]+)[\\/]SKILL\.md$/;
const FILES = /^<file name="[^"]+">[\s\S]*<\/file>\n/;
const FILE_NAME = /(?:^|<\/file>\n)<file name="([^"]+)">/g;

export const piFormat: MessageFormat<Message> = messageFormat({
  roleOf: ({ role }) => role,
  timeOf: ({ timestamp }) => timestamp,
  activitiesOf,
  isSummary: ({ role }) => role === "compactionSummary",
  holdsRecord: ({ summary = "" }) => endsInNoSummary(summary),
  skillsIn,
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

/** The user loads a skill with its command, and the agent by reading its file. */
function skillsIn(messages: Message[]): Standing[] {
  const names = new Map<string | undefined, string | undefined>();
  return messages.flatMap((message) => {
    const { role, content, toolCallId, isError } = message;
    for (const activity of role === "assistant" ? activitiesOf(message) : [])
      if (activity.type === "call")
        names.set(activity.id, SKILL_FILE.exec(activity.call.reads?.[0] ?? "")?.[1]);
    const [text, name] =
      role === "user" ? (SKILL.exec(textOf(content)) ?? []) : [textOf(content), names.get(toolCallId)];
    return text && name && !isError ? standingSkill(name, text) : [];
  });
}

export function activitiesOf(message: Message): Activity[] {
  const { role, timestamp: at, toolCallId = "", command = "", output = "" } = message;
  const id = `${role}@${at}`;
  const text = textOf(message.content);
  switch (role) {
    case "user":
      return isOurPrompt(text) ? [{ type: "note", at, text }] : fromUser(message, id, text);
    case "custom":
      if (message.customType === CUSTOM_TYPE) return [{ type: "note", at, text }];
      return message.display ? [{ type: "message", at, id, author: "plugin", text }] : [];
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
  { timestamp: at, content, usage, model = "", stopReason, errorMessage }: Message,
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
  if (stopReason === "error") activities.push({ type: "apiError", at, text: errorMessage ?? text });
  else if (text) activities.push({ type: "reply", at, id, text });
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

function fromUser({ timestamp: at, contextGuardian: mark }: Message, id: string, text: string): Activity[] {
  const given = (mark?.typed ?? text).replace(SKILL, "/skill:$1 ");
  const files = FILES.exec(given)?.[0] ?? "";
  const attachments = Array.from(files.matchAll(FILE_NAME), ([, name = ""]) => name);
  const typed = given.slice(files.length);
  const isExpanded = mark && !files && !SKILL.test(text);
  return activitiesFrom(
    isExpanded ? expandedFrom(typed, text) : authorsOf(typed, "submitted"),
    at,
    id,
    attachments,
  );
}

export function textOf(content: Content = ""): string {
  if (typeof content === "string") return content;
  return content.flatMap(({ type, text }) => (type === "text" && text ? text : [])).join("\n");
}
