import * as z from "zod/mini";
import type { Todo } from "../checkpoint/activity.ts";
import { hashOf } from "../hash.ts";
import type { JournalEntry } from "./entry.ts";

/** A line of the stored journal: an entry, or an event that decides which entries still stand. */
export type Line = {
  id: string;
  at: number;
  /** The earlier session that it belongs to, if it is not the journal's own. */
  from?: string;
} & (EntryLine | EventLine);

export type EntryLine = Omit<JournalEntry, "id" | "at" | "context">;

type EventLine =
  | { kind: "todos"; todos: Todo[] }
  | { kind: "todo"; todo: string; text?: string; status?: Todo["status"] | "deleted" }
  | { kind: "turn"; parent?: string }
  | { kind: "rewind"; to?: string; after?: string; turns?: number }
  | { kind: "reset" | "interrupt" | "goalCleared" }
  /** Stands for `count` lines that were dropped to keep the journal within its limits, or were lost. */
  | { kind: "gap"; cause: "limit" | "damage"; count: number }
  /** Stands where a forgotten entry stood, under its id. `digest` lets the library recognise the prompt. */
  | { kind: "forgotten"; digest?: string };

export function isEntry(line: Line): line is Line & EntryLine {
  return "author" in line;
}

const LETTERS: Record<Exclude<Line["kind"], "forgotten" | "gap">, string> = {
  prompt: "p",
  message: "m",
  pin: "n",
  reply: "r",
  command: "c",
  plan: "l",
  report: "s",
  handoff: "h",
  edit: "e",
  todos: "d",
  todo: "d",
  turn: "t",
  rewind: "w",
  reset: "x",
  interrupt: "i",
  goalCleared: "g",
};

/**
 * Ids come from the host's own ids, not from a counter. So a row that is read twice, in a fork or after a
 * crash, gives one entry, and one that was forgotten stays forgotten.
 */
export function idOf(kind: keyof typeof LETTERS, source: string): string {
  return LETTERS[kind] + hashOf(source);
}

export function gapLine(cause: "limit" | "damage", count: number): Line {
  return { id: `gap ${cause}`, at: 0, kind: "gap", cause, count };
}

const STATUSES = ["pending", "in_progress", "completed"] as const;

export function todoSchema(): z.ZodMiniType<Todo> {
  return z.object({ id: z.string(), text: z.string(), status: z.enum(STATUSES) });
}

function buildSchema(): z.ZodMiniType<Line> {
  const [string, number] = [z.string(), z.number()];
  const [maybeString, maybeNumber, maybeFlag] = [
    z.optional(string),
    z.optional(number),
    z.optional(z.boolean()),
  ];
  const line = <Shape extends z.core.$ZodLooseShape>(shape: Shape) =>
    z.object({ id: string, at: number, from: maybeString, ...shape });
  return z.discriminatedUnion("kind", [
    line({
      kind: z.enum(["prompt", "message", "pin", "reply", "command", "plan", "report", "handoff", "edit"]),
      author: z.enum(["user", "launcher", "agent", "subagent", "tool", "peer", "host", "plugin", "template"]),
      text: string,
      command: maybeString,
      tool: maybeString,
      failed: maybeFlag,
      refused: maybeFlag,
      exitCode: maybeNumber,
      via: z.optional(z.enum(["goal", "dialog", "shell"])),
      attachments: z.optional(z.array(string)),
      cleared: maybeFlag,
    }),
    line({
      kind: z.literal("todos"),
      todos: z.array(todoSchema()),
    }),
    line({
      kind: z.literal("todo"),
      todo: string,
      text: maybeString,
      status: z.optional(z.enum([...STATUSES, "deleted"])),
    }),
    line({ kind: z.literal("turn"), parent: maybeString }),
    line({ kind: z.literal("rewind"), to: maybeString, after: maybeString, turns: maybeNumber }),
    line({ kind: z.enum(["reset", "interrupt", "goalCleared"]) }),
    line({ kind: z.literal("gap"), cause: z.enum(["limit", "damage"]), count: number }),
    line({ kind: z.literal("forgotten"), digest: maybeString }),
  ]);
}

let schema: z.ZodMiniType<Line> | undefined;

/** The lines of a page. A damaged line is skipped, so that it costs no other. */
export function parseLines(page: string): Line[] {
  return page.split("\n").flatMap((text) => {
    schema ??= buildSchema();
    try {
      // Fields that the schema does not name are kept, for the migration.
      const line = JSON.parse(text || "0");
      return schema.safeParse(line).success ? (line as Line) : [];
    } catch {
      return [];
    }
  });
}

export function formatLines(lines: Line[]): string {
  return lines.map((line) => `${JSON.stringify(line)}\n`).join("");
}

/** A copy of a line, with `change` applied to each text in it that a person, model or tool wrote. */
export async function mapTexts(
  line: Line,
  change: (text: string) => string | Promise<string>,
): Promise<Line> {
  if (line.kind === "todos") {
    const todos: Todo[] = [];
    for (const todo of line.todos) todos.push({ ...todo, text: await change(todo.text) });
    return { ...line, todos };
  }
  if (line.kind === "todo") return { ...line, text: line.text && (await change(line.text)) };
  if (!isEntry(line) || line.kind === "edit") return line;
  return {
    ...line,
    text: line.text && (await change(line.text)),
    command: line.command && (await change(line.command)),
    attachments: line.attachments && (await Promise.all(line.attachments.map((place) => change(place)))),
  };
}
