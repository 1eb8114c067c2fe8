import {
  type Activity,
  type Call,
  estimateTokens,
  isOurPrompt,
  type Standing,
  standingSkill,
  type Todo,
} from "@context-guardian/core/internal";
import * as z from "zod/mini";
import { activitiesFrom, authorsOf, expandedFrom } from "../../pipeline/transcript/authors.ts";
import { answers, rejection } from "../../pipeline/transcript/dialogs.ts";
import { argumentsLine, maybeText } from "../../pipeline/transcript/fields.ts";
import { type MessageFormat, messageFormat } from "../shared/in-process/conversation.ts";
import type { Message, Part, ToolState } from "./api.ts";

const toolInput = z.object({
  command: maybeText,
  name: maybeText,
  filePath: maybeText,
  description: maybeText,
  subagent_type: maybeText,
});
const todoList = z.object({ todos: z.array(z.object({ content: z.string(), status: z.string() })) });
const questionList = z.object({ questions: z.array(z.object({ question: z.string() })) });

const REFUSED = /^The user (?:rejected permission|has specified a rule)/;
const STOCK_TEXT =
  /^(?:Continue if you have next steps|The previous request exceeded|Summarize the task tool output|The following tool was executed)/;
/** A server's or a plugin's tool can word its error like a refusal, and a subagent's error may quote one. */
const OWN_TOOLS =
  /^(?:bash|edit|write|apply_patch|read|glob|grep|list|lsp|skill|todowrite|webfetch|websearch)$/;
const REASON_FOR_REFUSAL = /^The user rejected permission[^:]* with the following feedback: (.+)/s;

export const opencodeFormat: MessageFormat<Message> = messageFormat<Message>({
  roleOf: ({ info }) => info.role,
  timeOf: ({ info }) => info.time.created,
  activitiesOf,
  isSummary,
  holdsRecord: () => false,
  skillsIn: (messages) => messages.flatMap(({ parts }) => parts.flatMap(skillLoadedBy)),
  isSame: (one, other) => one.info.id === other.info.id,
  endsInResult: ({ parts }) => parts.some(({ type }) => type === "tool"),
  addToResult({ info, parts }, text) {
    const index = parts.findLastIndex(({ type }) => type === "tool");
    const part = parts[index] as Part;
    return { info, parts: parts.with(index, { ...part, state: part.state && withText(part.state, text) }) };
  },
  noteBeside: ({ info: { id, sessionID, time } }, text) => ({
    info: { id: `${id}-note`, sessionID, time, role: "user" },
    parts: [{ type: "text", text, synthetic: true }],
  }),
});

export function isSummary({ info }: Pick<Message, "info">): boolean {
  return info.summary === true && !!info.time.completed && !info.error;
}

function skillLoadedBy({ tool, state }: Part): Standing[] {
  const name = tool === "skill" && toolInput.safeParse(state?.input).data?.name;
  return name && state?.output ? [standingSkill(name, state.output)] : [];
}

/** Adds to whichever field opencode shows the model. */
function withText(state: ToolState, text: string): ToolState {
  const after = (shown = "") => `${shown}\n\n${text}`;
  const { status, output, error, metadata } = state;
  if (status === "completed") return { ...state, output: after(output) };
  if (metadata?.interrupted && metadata.output !== undefined)
    return { ...state, metadata: { ...metadata, output: after(metadata.output) } };
  return { ...state, error: after(error) };
}

export function activitiesOf(message: Message): Activity[] {
  const { role, time, tokens, cost, modelID = "", error, summary } = message.info;
  const [at, id] = [time.created, `${role}@${time.created}`];
  if (role === "user") return fromUser(message.parts, at, id);
  if (summary === true) return [];

  const input = tokens ? tokens.input + tokens.cache.read + tokens.cache.write : 0;
  const output = tokens ? (tokens.total || input + tokens.output) - input : 0;
  const text = textOf(message.parts);
  // The message is made before we are asked about its request, so what we said comes before its end only.
  const activities: Activity[] = [
    { type: "response", at: time.completed ?? at, id, used: input, output, model: modelID, cost },
  ];
  if (text) activities.push({ type: "reply", at, id, text });
  for (const part of message.parts)
    if (part.type === "tool") activities.push(...fromTool(part, time.completed ?? at));
  return activities.concat(endingOf(error, at) ?? []);
}

/** How a response with this error ended. */
export function endingOf(error: Message["info"]["error"], at: number): Activity | undefined {
  if (error?.name === "MessageAbortedError") return { type: "interrupt", at };
  return error && { type: "apiError", at, text: error.data?.message ?? error.name };
}

function fromUser(parts: Part[], at: number, id: string): Activity[] {
  const whole = textOf(parts);
  if (isOurPrompt(whole)) return [{ type: "note", at, text: whole }];
  const text = textOf(parts.filter(({ synthetic, ignored }) => !synthetic && !ignored));
  const command = parts.find(({ metadata }) => metadata?.contextGuardian)?.metadata?.contextGuardian?.typed;
  if (command) return activitiesFrom(expandedFrom(command, text), at, id);
  const attachments = parts.flatMap(
    ({ type, source, filename }) => (type === "file" && (source?.path || filename)) || [],
  );
  const { typed, messages } = authorsOf(unquoted(text), "submitted");
  // Beside a prompt, synthetic text is a file that it mentions.
  const sent = textOf(parts.filter(({ ignored }) => !ignored));
  if (!text && !attachments.length && !STOCK_TEXT.test(sent)) messages.push({ author: "host", text: sent });
  return activitiesFrom({ typed, messages }, at, id, attachments);
}

/** opencode stores a command's template like a typed prompt, so what the user typed is stored with it. */
export function markAsCommand(parts: Part[], name: string, args: string): void {
  const typed = `/${name} ${unquoted(args)}`.trim();
  const part = parts.find(({ type }) => type === "text");
  const metadata = { ...part?.metadata, contextGuardian: { typed } };
  if (part) part.metadata = metadata;
  // A command that runs as a subagent has no text.
  else parts.push({ type: "text", text: typed, synthetic: true, ignored: true, metadata });
}

/** `opencode run` puts quotes round an argument that has a space, and escapes those inside it. */
function unquoted(text: string): string {
  const inner = text.slice(1, -1);
  const isQuoted =
    text.startsWith('"') && text.endsWith('"') && inner.includes(" ") && !/(?<!\\)"/.test(inner);
  return isQuoted ? inner.replaceAll('\\"', '"') : text;
}

function fromTool({ tool = "", callID: id = "", state }: Part, at: number): Activity[] {
  if (!state) return [];
  const { input, output = "", error, metadata } = state;
  const call: Activity = { type: "call", at, id, tokens: estimateTokens(input), call: callOf(tool, state) };
  const result = { type: "result", at, id, tokens: estimateTokens(error ?? output) } as const;
  if (state.status !== "completed") {
    const failed: Activity = {
      ...result,
      error: error ?? "It was interrupted.",
      refused: REFUSED.test(error ?? ""),
    };
    const reason = REASON_FOR_REFUSAL.exec(error ?? "")?.[1];
    if (!reason) return [call, failed];
    const said: Activity = OWN_TOOLS.test(tool)
      ? rejection(reason, at, id)
      : { type: "message", at, id, author: "plugin", text: `${error}` };
    return [call, failed, said];
  }
  if (metadata?.exit) return [call, { ...result, error: output, exitCode: metadata.exit }];
  if (tool === "todowrite") return [call, result, { type: "todos", at, todos: todosIn(input) }];
  if (tool === "question") {
    const { questions = [] } = questionList.safeParse(input).data ?? {};
    const pairs = questions.map(({ question }, i): [string, string] => [
      question,
      metadata?.answers?.[i]?.join(", ") || "(no answer)",
    ]);
    return [call, result, ...answers(pairs, at, id)];
  }
  const report = tool === "task" ? /<task_result>\n(.*)\n<\/task_result>/s.exec(output)?.[1] : undefined;
  return [call, { ...result, output: report ?? output }];
}

function callOf(tool: string, { input, metadata }: ToolState): Call {
  const {
    command,
    filePath,
    description = "",
    subagent_type = "general",
  } = toolInput.safeParse(input).data ?? {};
  if (filePath && (tool === "write" || tool === "edit")) return { tool, edits: [filePath] };
  if (tool === "apply_patch")
    return { tool, edits: metadata?.files?.flatMap((file) => file.filePath ?? []) ?? [] };
  if (filePath && tool === "read") return { tool, reads: [filePath] };
  if (tool === "bash") return { tool, command };
  if (tool === "task") return { tool, agent: { type: subagent_type, description } };
  return { tool, input: argumentsLine(input) };
}

function todosIn(input: unknown): Todo[] {
  return (todoList.safeParse(input).data?.todos ?? [])
    .filter(({ status }) => status !== "cancelled")
    .map(({ content, status }, i) => ({
      id: `todo-${i}`,
      text: content,
      status: status === "completed" || status === "in_progress" ? status : "pending",
    }));
}

function textOf(parts: Part[]): string {
  return parts.flatMap(({ type, text }) => (type === "text" && text ? text : [])).join("\n");
}
