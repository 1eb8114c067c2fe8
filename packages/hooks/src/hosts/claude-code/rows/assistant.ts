import { type Activity, estimateTokens, type Todo } from "@context-guardian/core/internal";
import * as z from "zod/mini";
import { anything, maybeText } from "../../../pipeline/transcript/fields.ts";
import { callOf } from "../tools.ts";
import { countsOf, usageSchema } from "../usage.ts";
import { content, lazily, type Row, textsOf, unreadable } from "./shapes.ts";

const assistantRow = z.object({
  isApiErrorMessage: anything,
  uuid: maybeText,
  version: maybeText,
  message: z.object({
    id: maybeText,
    model: maybeText,
    content: z.optional(content),
    usage: usageSchema,
  }),
});

const status = () => z.catch(z.enum(["pending", "in_progress", "completed"]), "pending");
const todoList = lazily(() =>
  z.object({ todos: z.array(z.object({ content: z.string(), status: status() })) }),
);
const taskUpdate = lazily(() =>
  z.object({ taskId: z.coerce.string(), subject: maybeText, status: maybeText }),
);

/** A response's count, its words, its tool calls, and what they do to the todos. */
export function fromAssistant(value: Row, at: number): Activity[] {
  const row = assistantRow.safeParse(value).data;
  if (!row) return [unreadable(value, at)];
  if (row.isApiErrorMessage)
    return [{ type: "apiError", at, text: textsOf(row.message.content ?? []).join("\n") }];
  if (row.message.model === "<synthetic>") return [];
  const { id = row.uuid ?? `${at}`, model = "", usage, content = [] } = row.message;
  const activities: Activity[] = [
    { type: "response", at, id, ...countsOf(usage), model, version: row.version },
  ];

  const text = textsOf(content).join("\n");
  if (text) activities.push({ type: "reply", at, id: row.uuid, text });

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
