import { type Activity, estimateTokens, TAG, type Todo } from "@context-guardian/core/internal";
import * as z from "zod/mini";
import { maybeText } from "../guard/fields.ts";
import type { Dialect } from "../transcript/tail.ts";
import { typedPart } from "./prompts.ts";
import { callOf } from "./tools.ts";

const anything = z.optional(z.unknown());
const count = z.optional(z.nullable(z.number()));
const counts = {
  input_tokens: count,
  cache_creation_input_tokens: count,
  cache_read_input_tokens: count,
  output_tokens: count,
};
const content = z.union([
  z.string(),
  z.array(
    z.object({
      type: z.string(),
      text: maybeText,
      id: maybeText,
      name: maybeText,
      input: anything,
      tool_use_id: maybeText,
      content: anything,
      is_error: anything,
    }),
  ),
]);
const origin = z.catch(z.optional(z.object({ kind: z.string() })), undefined);

const assistantRow = z.object({
  isApiErrorMessage: anything,
  uuid: maybeText,
  version: maybeText,
  message: z.object({
    id: maybeText,
    model: maybeText,
    content: z.optional(content),
    usage: z.optional(
      z.object({
        ...counts,
        iterations: z.optional(z.nullable(z.array(z.object({ type: maybeText, ...counts })))),
      }),
    ),
  }),
});
const userRow = z.object({
  isMeta: anything,
  isCompactSummary: anything,
  origin,
  message: z.object({ content }),
});

// These rows are rare, so their schemas are built only when one comes.
const lazily = <T>(build: () => T) => {
  let built: T | undefined;
  return () => (built ??= build());
};
const status = () => z.catch(z.enum(["pending", "in_progress", "completed"]), "pending");
const todoList = lazily(() =>
  z.object({ todos: z.array(z.object({ content: z.string(), status: status() })) }),
);
const taskUpdate = lazily(() =>
  z.object({ taskId: z.coerce.string(), subject: maybeText, status: maybeText }),
);
const taskCreated = lazily(() =>
  z.object({ task: z.object({ id: z.coerce.string(), subject: z.string() }) }),
);
const answered = lazily(() =>
  z.object({ questions: z.array(z.unknown()), answers: z.record(z.string(), z.string()) }),
);
const queued = lazily(() => z.object({ prompt: content, commandMode: maybeText, isMeta: anything, origin }));

/** Enough of any row to choose its schema. */
interface Row {
  type?: unknown;
  subtype?: unknown;
  timestamp?: unknown;
  isSidechain?: unknown;
  compactMetadata?: { trigger?: unknown; preTokens?: unknown };
  attachment?: { type?: unknown; content?: unknown };
  toolUseResult?: { isAsync?: unknown; status?: unknown; task?: unknown; answers?: unknown };
  userFeedback?: unknown;
}

export function isClaudeRow(row: unknown): boolean {
  return (
    typeof row === "object" &&
    row !== null &&
    "message" in row &&
    /^(user|assistant)$/.test(`${(row as Row).type}`)
  );
}

/** Old versions wrote subagents' rows into the parent's transcript, marked as a sidechain. */
export function claudeDialect(subagent: boolean): Dialect {
  return {
    mayBeResponse: (start) => /"(?:type|role)": ?"assistant"/.test(start),
    activitiesOf(value) {
      const row = (value ?? {}) as Row;
      if (row.isSidechain && !subagent) return [];
      const at = () => Date.parse(`${row.timestamp}`) || 0;
      if (row.type === "assistant") return fromAssistant(row, at());
      if (row.type === "user") return fromUser(row, at());
      if (row.type === "attachment") return fromAttachment(row, at());
      if (row.subtype !== "compact_boundary") return [];
      const { trigger, preTokens } = row.compactMetadata ?? {};
      return [
        { type: "compaction", at: at(), automatic: trigger === "auto", tokens: Number(preTokens) || null },
      ];
    },
  };
}

function fromAssistant(value: Row, at: number): Activity[] {
  const row = assistantRow.safeParse(value).data;
  if (!row || row.isApiErrorMessage || row.message.model === "<synthetic>") return [];
  const { id = row.uuid ?? `${at}`, model = "", usage, content = [] } = row.message;
  // With iterations, the top level may be their sum.
  const last =
    usage?.iterations?.findLast(({ type }) => type === "message" || type === "fallback_message") ?? usage;
  const used =
    (last?.input_tokens ?? 0) +
    (last?.cache_creation_input_tokens ?? 0) +
    (last?.cache_read_input_tokens ?? 0);
  const activities: Activity[] = [
    { type: "response", at, id, used, output: last?.output_tokens ?? 0, model, version: row.version },
  ];

  for (const { type, id, name, input } of typeof content === "string" ? [] : content) {
    if (type !== "tool_use" || !id || !name) continue;
    activities.push({ type: "call", at, id, tokens: estimateTokens(input), call: callOf(name, input) });
    const list = name === "TodoWrite" && todoList().safeParse(input).data;
    if (list) {
      const todos = list.todos.map(({ content, status }, i) => ({ id: `todo-${i}`, text: content, status }));
      activities.push({ type: "todos", at, todos });
    }
    const change = name === "TaskUpdate" && taskUpdate().safeParse(input).data;
    if (change) {
      const status = /^(pending|in_progress|completed|deleted)$/.exec(
        change.status ?? "",
      )?.[0] as Todo["status"];
      activities.push({ type: "todo", at, id: change.taskId, text: change.subject, status });
    }
  }
  return activities;
}

const REFUSAL =
  /^(?!Exit code).{0,200}(?:requires? approval|requested permissions|doesn't want to proceed|was blocked|[Pp]ermission to use)/;

function fromUser(value: Row, at: number): Activity[] {
  const row = userRow.safeParse(value).data;
  if (!row) return [];
  const blocks = typeof row.message.content === "string" ? [] : row.message.content;
  const activities = blocks.flatMap(({ tool_use_id: id, content, is_error }): Activity[] => {
    if (!id) return [];
    const error = is_error ? textsOf(content).join("\n") : undefined;
    const background = !!value.toolUseResult?.isAsync || value.toolUseResult?.status === "async_launched";
    return [
      {
        type: "result",
        at,
        id,
        tokens: estimateTokens(content),
        error,
        refused: REFUSAL.test(error ?? ""),
        background,
      },
    ];
  });
  const task = !!value.toolUseResult?.task && taskCreated().safeParse(value.toolUseResult).data?.task;
  if (task) activities.push({ type: "todo", at, id: task.id, text: task.subject });
  const isPerson = !row.isMeta && !row.isCompactSummary && (row.origin?.kind ?? "human") === "human";
  const reply = replyIn(value);
  if (reply) activities.push({ type: "prompt", at, text: reply });
  return [...activities, ...fromText(row.message.content, isPerson, at)];
}

/** What the user said through a tool's dialog. It is taken from fields that no tool's output can reach. */
function replyIn({ userFeedback, toolUseResult }: Row): string | undefined {
  if (typeof userFeedback === "string" && userFeedback) return `(Rejecting a tool call) ${userFeedback}`;
  const given = toolUseResult?.answers ? answered().safeParse(toolUseResult).data?.answers : undefined;
  return (
    given &&
    Object.entries(given)
      .map(([question, answer]) => `(Answering ${JSON.stringify(question)}) ${answer}`)
      .join("\n")
  );
}

function fromAttachment({ attachment }: Row, at: number): Activity[] {
  if (attachment?.type === "hook_additional_context") {
    const ours = textsOf(attachment.content).filter((text) => text.startsWith(TAG));
    return ours.map((text) => ({ type: "note", at, text }));
  }
  // What the user types while the agent works arrives in this form.
  const entry = attachment?.type === "queued_command" && queued().safeParse(attachment).data;
  if (!entry) return [];
  const isPerson =
    !entry.isMeta &&
    (entry.commandMode ?? "prompt") === "prompt" &&
    (entry.origin?.kind ?? "human") === "human";
  return fromText(entry.prompt, isPerson, at);
}

function fromText(content: unknown, isPerson: boolean, at: number): Activity[] {
  const texts = textsOf(content);
  const typed = isPerson ? texts.flatMap((text) => typedPart(text) ?? []) : [];
  if (typed.length) return [{ type: "prompt", at, text: typed.join("\n") }];
  const notifications = texts.filter((text) => text.includes("<task-notification>"));
  return notifications.flatMap((text) =>
    [...text.matchAll(/<tool-use-id>([\w-]+)</g)].map(
      ([, id = ""]): Activity => ({ type: "agentEnded", at, id }),
    ),
  );
}

/** The texts of a string, or of a list of strings and text blocks. */
function textsOf(content: unknown): string[] {
  const parts: unknown[] = Array.isArray(content) ? content : [content];
  const texts = parts.map((part) => (part as { text?: unknown } | null)?.text ?? part);
  return texts.filter((text) => typeof text === "string");
}
