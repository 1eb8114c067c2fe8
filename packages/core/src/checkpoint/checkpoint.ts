import * as z from "zod/mini";
import type { Trail } from "../journal/align.ts";
import type { Sizes } from "../journal/limits.ts";
import { formatLines, isEntry, parseLines } from "../journal/line.ts";
import { CorruptError, parseStored } from "../stored.ts";
import type { Call } from "./activity.ts";
import { migrateCheckpoint } from "./format-1.ts";
import { emptySummary, type Summary, summarise } from "./summary.ts";

export interface OpenCall extends Call {
  id: string;
  at: number;
  background?: boolean;
  taskId?: string;
}

/**
 * The head of an agent's journal: how far the conversation has been read, the journal's latest lines, and a
 * summary of the rest. It is one stored value, so one compare-and-set commits all of them together.
 */
export interface Checkpoint extends Summary {
  version: 2;
  /** The host's own mark of how far its conversation has been read. */
  cursor: string | null;
  journal: {
    /** How many full pages are stored apart. */
    pages: number;
    /** The lines after those pages. */
    latest: string;
    sizes: Sizes;
    /** Hashes of the latest turns' parents, to notice a rewind without reading the pages. */
    parents: string[];
    /** The ids of lines that `forget` has removed or changed, which must not be read in again. */
    forgotten: string[];
    /** The id of the last handoff that was added. */
    handoff?: string;
    /** For the library: hashes of the latest prompts, and the length of the history that it was last given. */
    history?: { latest: string[]; length: number };
    /** For a framework that shows its whole list of messages: what has been taken from that list. */
    trail?: Trail;
  };
  /** The sessions whose work this one has taken over. */
  continues: string[];
  /** The session that a /clear ended just before this one began, if its work was not taken over. */
  clearedFrom?: string;
  /** When a subagent last finished. */
  agentEndedAt?: number;
  /** Calls that await their result, and subagents that run in the background. */
  open: OpenCall[];
  /** How many tool calls there have been, in all contexts. */
  calls: number;
  /** When the latest of them was made. */
  calledAt?: number;
  /** What this session's responses have cost in US dollars, on hosts that price each one. */
  cost?: number;
  /** Calls and tokens by tool, in the current context. */
  tools: Record<string, { calls: number; tokens: number }>;
  /** The latest responses' counts, in the current context. */
  counts: Array<{ id: string; used: number }>;
  /** Where the agent works, if it has left the folder that the session started in. */
  cwd: string | null;
  /** The transcript shows that the agent has no tool that writes a file. */
  lacksWriteTool?: boolean;
  /** Names a part of the transcript that could not be understood. */
  unreadable?: string;
  /** The workflow file that the agent last worked on. */
  workflow: { path: string; edited?: boolean } | null;
}

export function emptyCheckpoint(): Checkpoint {
  return {
    version: 2,
    cursor: null,
    journal: { pages: 0, latest: "", sizes: { commands: 0, replies: 0 }, parents: [], forgotten: [] },
    ...emptySummary(),
    continues: [],
    open: [],
    calls: 0,
    tools: {},
    counts: [],
    cwd: null,
    workflow: null,
  };
}

function buildSchema(): z.ZodMiniType<Checkpoint> {
  const [number, string, boolean] = [z.number(), z.string(), z.boolean()];
  const [strings, maybeString] = [z.array(string), z.optional(string)];
  return z.object({
    version: z.literal(2),
    cursor: z.nullable(string),
    journal: z.object({
      pages: number,
      latest: string,
      sizes: z.object({ commands: number, replies: number }),
      parents: strings,
      forgotten: strings,
      handoff: maybeString,
      history: z.optional(z.object({ latest: strings, length: number })),
      trail: z.optional(
        z.object({
          prompts: z.array(
            z.object({ hash: string, id: string, after: maybeString, afterText: maybeString }),
          ),
          answered: number,
          cursor: z.optional(z.object({ key: string, prompts: number })),
        }),
      ),
    }),
    task: z.nullable(string),
    lastReply: z.nullable(z.object({ at: number, text: string })),
    todos: z.array(
      z.object({ id: string, text: string, status: z.enum(["pending", "in_progress", "completed"]) }),
    ),
    edited: z.array(z.object({ path: string, at: number })),
    tests: z.nullable(z.object({ at: number, passed: boolean })),
    resets: z._default(number, 0),
    continues: strings,
    clearedFrom: maybeString,
    agentEndedAt: z.optional(number),
    open: z.array(
      z.object({
        id: string,
        at: number,
        tool: string,
        command: maybeString,
        input: maybeString,
        asksUser: z.optional(boolean),
        edits: z.optional(strings),
        reads: z.optional(strings),
        agent: z.optional(z.object({ type: string, description: string })),
        background: z.optional(boolean),
        taskId: maybeString,
      }),
    ),
    calls: number,
    cost: z.optional(number),
    calledAt: z.optional(number),
    tools: z.record(string, z.object({ calls: number, tokens: number })),
    counts: z.array(z.object({ id: string, used: number })),
    cwd: z.nullable(string),
    lacksWriteTool: z.optional(boolean),
    unreadable: maybeString,
    workflow: z.nullable(z.object({ path: string, edited: z.optional(boolean) })),
  });
}

let schema: z.ZodMiniType<Checkpoint> | undefined;

/** Opens a stored checkpoint of any format so far. */
export function openCheckpoint(text: string | undefined): Checkpoint {
  if (text === undefined) return emptyCheckpoint();
  schema ??= buildSchema();
  try {
    return parseStored(schema, text, "the checkpoint", 2);
  } catch (error) {
    if (!(error instanceof CorruptError)) throw error;
    const migrated = migrateCheckpoint(text);
    if (!migrated) throw error;
    const empty = emptyCheckpoint();
    const { lines, ...kept } = migrated;
    return {
      ...empty,
      ...summarise(lines),
      ...kept,
      journal: { ...empty.journal, latest: formatLines(lines) },
    };
  }
}

/** Whether the journal has anything that a user or agent wrote. */
export function holdsWords({ task, journal }: Checkpoint): boolean {
  return task !== null || journal.pages > 0 || parseLines(journal.latest).some(isEntry);
}

export function runningAgents({ open }: Checkpoint): Array<NonNullable<Call["agent"]> & { at: number }> {
  return open.flatMap(({ agent, at }) => (agent ? { ...agent, at } : []));
}
