import * as z from "zod/mini";
import { idOf, type Line } from "../journal/line.ts";
import { CorruptError, parseStored } from "../stored.ts";
import type { Call } from "./activity.ts";
import { CARRIED } from "./summary.ts";

// Format 1 had no journal: it held the prompts, todos, edits and last failure themselves.

function buildSchema() {
  const [number, string, boolean] = [z.number(), z.string(), z.boolean()];
  const strings = z.array(string);
  return z.object({
    version: z.literal(1),
    cursor: z.nullable(z.object({})),
    continues: strings,
    prompts: z.array(z.object({ at: number, text: string, cleared: z.optional(boolean) })),
    todos: z.array(
      z.object({ id: string, text: string, status: z.enum(["pending", "in_progress", "completed"]) }),
    ),
    edited: z.array(z.object({ path: string, at: number })),
    failure: z.nullable(z.object({ at: number, command: string, output: string, passedSince: boolean })),
    tests: z.nullable(z.object({ at: number, passed: boolean })),
    agentEndedAt: z.optional(number),
    open: z.record(
      string,
      z.object({
        tool: string,
        command: z.optional(string),
        edits: z.optional(strings),
        reads: z.optional(strings),
        agent: z.optional(z.object({ type: string, description: string })),
      }),
    ),
    tools: z.record(string, z.object({ calls: number, tokens: number })),
    counts: z.array(z.object({ id: string, used: number })),
    workflow: z.nullable(z.object({ path: string })),
  });
}

interface Migrated {
  lines: Line[];
  open: Array<Call & { id: string; at: number }>;
}

/**
 * The journal lines and the other fields of a checkpoint of format 1, or undefined if `text` is none. Its cursor
 * is left behind, so that the transcript is read again for the replies, output and rewinds that it lacks.
 */
export function migrateCheckpoint(text: string): Migrated | undefined {
  let stored: z.infer<ReturnType<typeof buildSchema>>;
  try {
    stored = parseStored(buildSchema(), text, "the checkpoint", 2);
  } catch (error) {
    if (error instanceof CorruptError) return undefined;
    throw error;
  }
  const { version, cursor, prompts, todos, edited, failure, open, ...unchanged } = stored;
  const base = (kind: Parameters<typeof idOf>[0], at: number, source: unknown) => ({
    id: idOf(kind, JSON.stringify([at, source])),
    at,
    // The library had no cursor, and dated a prompt by when it was given.
    migrated: cursor && at ? ("time" as const) : ("text" as const),
  });
  const lines: Line[] = [
    ...prompts.map(
      ({ at, text, cleared }, i): Line => ({
        ...base("prompt", at, [text, i]),
        kind: "prompt",
        author: "user",
        text,
        cleared,
      }),
    ),
    ...edited.map(
      ({ at, path }): Line => ({ ...base("edit", at, path), kind: "edit", author: "agent", text: path }),
    ),
  ];
  const carried = todos.filter(({ id }) => id.startsWith(CARRIED));
  if (carried.length)
    lines.push({ ...base("todos", 0, carried), kind: "todos", todos: carried, from: "earlier" });
  if (todos.length > carried.length) lines.push({ ...base("todos", 0, todos), kind: "todos", todos });
  if (failure) {
    const { at, command, output, passedSince } = failure;
    const ran = { kind: "command", author: "tool", command } as const;
    lines.push({ ...base("command", at, command), ...ran, text: output, failed: true });
    if (passedSince) lines.push({ ...base("command", at, "passed"), ...ran, text: "" });
  }
  return { ...unchanged, lines, open: Object.entries(open).map(([id, call]) => ({ ...call, id, at: 0 })) };
}
