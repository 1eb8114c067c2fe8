import * as z from "zod/mini";
import { hashOf } from "../hash.ts";
import type { Todo } from "./activity.ts";

/** A line of the stored journal: an entry, or an event that decides which entries still stand. */
export type Line = z.infer<ReturnType<typeof lineSchema>>;
export type EntryLine = Extract<Line, { author: string }>;

/** One thing that was said or done, and has not been taken back or forgotten. Its texts are masked. */
export type JournalEntry = Omit<EntryLine, "from"> & {
  /** Which context it belongs to, from 1, counted across the sessions that this one continues. */
  context: number;
};
export type Author = EntryLine["author"];

export function isEntry(line: Line): line is EntryLine {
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

export function lineSchema() {
  const [string, number] = [z.string(), z.number()];
  const [maybeString, maybeNumber, maybeFlag] = [
    z.optional(string),
    z.optional(number),
    z.optional(z.boolean()),
  ];
  const base = {
    /** The kind's letter and seven more characters. It never changes, also in a session that continues this one. */
    id: string,
    /** Milliseconds since 1970, or 0 if the host gave no time. */
    at: number,
    /** The earlier session that it belongs to, if it is not the journal's own. */
    from: maybeString,
  };
  return z.discriminatedUnion("kind", [
    z.object({
      ...base,
      /** A `message` reached the agent in the user's role, but the user did not type it. */
      kind: z.enum(["prompt", "message", "pin", "reply", "command", "plan", "report", "handoff", "edit"]),
      /** `launcher` gave a subagent its task. `imported` is whoever an exported task names as its user. */
      author: z.enum([
        "user",
        "launcher",
        "agent",
        "subagent",
        "tool",
        "peer",
        "host",
        "plugin",
        "template",
        "imported",
      ]),
      /** For a command, its output. For an edit, the file's path. */
      text: string,
      /** The shell command or other tool call that gave a command's output. For a report, the subagent's task. */
      command: maybeString,
      /** Set if the command was no shell command. */
      tool: maybeString,
      failed: maybeFlag,
      /** The user or the host did not let the call run. */
      refused: maybeFlag,
      exitCode: maybeNumber,
      /** How a prompt was given if it was not simply typed, `shell` for a command that the user ran, or `project` for a pin. */
      via: z.optional(z.enum(["goal", "dialog", "shell", "project"])),
      /** Where a prompt's images and mentioned files can be found. */
      attachments: z.optional(z.array(string)),
      /** A prompt from before a /clear that changed the subject. */
      cleared: maybeFlag,
    }),
    z.object({
      ...base,
      kind: z.literal("todos"),
      todos: z.array(todoSchema()),
    }),
    z.object({
      ...base,
      kind: z.literal("todo"),
      todo: string,
      text: maybeString,
      status: z.optional(z.enum([...STATUSES, "deleted"])),
    }),
    z.object({ ...base, kind: z.literal("turn"), parent: maybeString }),
    z.object({ ...base, kind: z.literal("rewind"), to: maybeString, after: maybeString, turns: maybeNumber }),
    z.object({ ...base, kind: z.enum(["reset", "interrupt", "goalCleared"]) }),
    // Stands for `count` lines that were dropped to keep the journal within its limits, or were lost.
    z.object({ ...base, kind: z.literal("gap"), cause: z.enum(["limit", "damage"]), count: number }),
    // Stands where a withdrawn entry stood, under its id. `digest` lets the library recognise the prompt.
    z.object({ ...base, kind: z.literal("forgotten"), digest: maybeString }),
  ]);
}

let schema: z.ZodMiniType<Line> | undefined;

/** The lines of a page. A damaged line is skipped, so that it costs no other. */
export function parseLines(page: string): Line[] {
  return page.split("\n").flatMap((text) => {
    schema ??= lineSchema();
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
