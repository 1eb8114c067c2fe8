import * as z from "zod/mini";
import { hashOf } from "../hash.ts";
import { head, tail } from "../text.ts";
import type { Todo } from "./activity.ts";
import { runsTests } from "./commands.ts";
import { isEntry, type Line, todoSchema } from "./line.ts";

export function summaryShape() {
  const [number, string] = [z.number(), z.string()];
  return {
    /** The start of the first prompt, and a hash of the last. */
    task: z.nullable(string),
    lastPrompt: z.optional(string),
    /** The end of what the agent said last in this session, unless a prompt has come since. */
    lastReply: z.nullable(z.object({ at: number, text: string })),
    todos: z.array(todoSchema()),
    /** Least recently edited first. */
    edited: z.array(z.object({ path: string, at: number })),
    tests: z.nullable(z.object({ at: number, passed: z.boolean() })),
    /** How many contexts came before the current one, also in the sessions that this one continues. */
    resets: z._default(number, 0),
  };
}

/** What lists and the statusline show of a journal, so that they need not read it. */
export type Summary = z.infer<z.ZodMiniObject<ReturnType<typeof summaryShape>>>;

const MAX_EDITED = 1000;
const MAX_QUOTE = 500;
/** Enough for a status line with a long question. */
const MAX_REPLY = 2000;

/** How the ids begin of todos that came from another session, whose host can no longer close them. */
export const CARRIED = "carried-";

export function emptySummary(): Summary {
  return { task: null, lastReply: null, todos: [], edited: [], tests: null, resets: 0 };
}

/** The summary after `lines`, none of which may have been taken back. */
export function summarise(lines: Line[], before: Summary = emptySummary()): Summary {
  let { task, lastPrompt, lastReply, todos, tests, resets } = before;
  const edited = new Map(before.edited.map(({ path, at }) => [path, at]));
  for (const line of lines) {
    if (line.kind === "todos" || line.kind === "todo") todos = changeTodos(todos, line);
    if (line.kind === "reset") resets++;
    if (!isEntry(line)) continue;
    const { kind, at, text } = line;
    if (kind === "prompt" && !line.cleared)
      [task, lastPrompt, lastReply] = [task || head(text, MAX_QUOTE), hashOf(text), null];
    if (kind === "reply") lastReply = line.from ? null : { at, text: tail(text, MAX_REPLY) };
    if (kind === "command" && !line.tool && !line.via && !line.refused && runsTests(line.command ?? ""))
      tests = { at, passed: !line.failed };
    if (kind === "edit") {
      edited.delete(text);
      edited.set(text, at);
    }
  }
  const files = [...edited].slice(-MAX_EDITED).map(([path, at]) => ({ path, at }));
  return { task, lastPrompt, lastReply, todos, edited: files, tests, resets };
}

function changeTodos(todos: Todo[], line: Extract<Line, { kind: "todos" | "todo" }>): Todo[] {
  // Each session numbers its tasks from 1.
  const idIn = (id: string) => (line.from ? `${CARRIED}${line.from}-${id}` : id);
  if (line.kind === "todos") return line.todos.map((todo) => ({ ...todo, id: idIn(todo.id) }));
  const [id, { text, status }] = [idIn(line.todo), line];
  if (status === "deleted") return todos.filter((todo) => todo.id !== id);
  if (todos.some((todo) => todo.id === id))
    return todos.map((todo) =>
      todo.id === id ? { id, text: text ?? todo.text, status: status ?? todo.status } : todo,
    );
  if (!text) return todos;
  const others = todos.filter((todo) => !(todo.id.startsWith(CARRIED) && todo.text === text));
  return [...others, { id, text, status: status ?? "pending" }];
}

export function openTodos({ todos }: Summary): Todo[] {
  return todos.filter(({ status }) => status !== "completed");
}
