import * as z from "zod/mini";
import { CorruptError, parseStored } from "../stored.ts";
import type { Call } from "./activity.ts";
import { fingerprintSchema } from "./fingerprints.ts";
import { isEntry, parseLines } from "./line.ts";
import { migrateHead } from "./migration.ts";
import { emptySummary, summaryShape } from "./summary.ts";

const FORMAT = 3;

/** What no transcript can give again. It is stored twice, so that one damaged file does not lose it. */
function lastingSchema() {
  const [number, string] = [z.number(), z.string()];
  return z.object({
    pins: z.array(
      z.object({ id: string, at: number, author: z.enum(["user", "agent", "imported"]), text: string }),
    ),
    /** The ids of withdrawn entries, and the values that were erased. Neither is read in again. */
    withdrawn: z.array(string),
    erased: z.array(fingerprintSchema()),
    /** The values that were masked. */
    masked: z.array(fingerprintSchema()),
    /**
     * The sessions whose lines, up to a time, come before this journal's own, and how many such `links` each had
     * by then. A fork shares its parent's context.
     */
    earlier: z.array(
      z.object({ session: string, until: number, links: number, isFork: z.optional(z.boolean()) }),
    ),
    /** Those sessions, and all that they continue in turn. */
    continues: z.array(string),
  });
}

function headSchema() {
  const [number, string] = [z.number(), z.string()];
  const [maybeNumber, maybeString, flag] = [z.optional(number), z.optional(string), z.optional(z.boolean())];
  const strings = z.array(string);
  return z.object({
    version: z.literal(FORMAT),
    /** The host's own mark of how far its conversation has been read. */
    cursor: z.nullable(string),
    journal: z.object({
      /** How many lines each full page was given, or 0 if that is not known. */
      pages: z.array(number),
      /** The lines after those pages. */
      latest: string,
      /** The time of the newest line. */
      newestAt: maybeNumber,
      sizes: z.object({ commands: number, replies: number }),
      /** Hashes of the latest turns' parents, to notice a rewind without reading the pages. */
      parents: strings,
      /** Set until lines that an earlier release may have stored have been masked by the rules of this one. */
      isOld: flag,
      /** The id of the last handoff that was added. */
      handoff: maybeString,
      /** For a caller that shows its whole history: what has been taken from it. See `Trail`. */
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
    lasting: lastingSchema(),
    ...summaryShape(),
    /** The summary must be worked out again, since lines that it rests on have changed. */
    isStale: flag,
    /** The session that a /clear ended just before this one began, if its work was not taken over. */
    clearedFrom: maybeString,
    /** When a subagent last finished. */
    agentEndedAt: maybeNumber,
    /** Calls that await their result, and subagents that run in the background. */
    open: z.array(
      z.object({
        id: string,
        at: number,
        tool: string,
        command: maybeString,
        input: maybeString,
        asksUser: flag,
        edits: z.optional(strings),
        reads: z.optional(strings),
        agent: z.optional(z.object({ type: string, description: string })),
        background: flag,
        taskId: maybeString,
      }),
    ),
    /** How many tool calls there have been in all contexts, and when the latest was made. */
    calls: number,
    calledAt: maybeNumber,
    /** What this session's responses have cost in US dollars, on hosts that price each one. */
    cost: maybeNumber,
    /** Calls and tokens by tool, in the current context. */
    tools: z.record(string, z.object({ calls: number, tokens: number })),
    /** The latest responses' counts, in the current context. */
    counts: z.array(z.object({ id: string, used: number })),
    /** Where the agent works, if it has left the folder that the session started in. */
    cwd: z.nullable(string),
    /** The transcript shows that the agent has no tool that writes a file. */
    lacksWriteTool: flag,
    /** Why the last request failed, as at a usage limit, if nothing has been said since. */
    apiError: maybeString,
    /** Names a part of the transcript that could not be understood. */
    unreadable: maybeString,
    /** The workflow file that the agent last worked on. */
    workflow: z.nullable(z.object({ path: string, edited: flag })),
  });
}

/**
 * The part of a journal that changes with every addition: how far the conversation has been read, the latest
 * lines, and a summary of the rest. It is one stored value, so one compare-and-set commits all of them together.
 */
export type JournalHead = z.infer<ReturnType<typeof headSchema>>;
export type Lasting = JournalHead["lasting"];
export type OpenCall = JournalHead["open"][number];

export function emptyHead(): JournalHead {
  return {
    version: FORMAT,
    cursor: null,
    journal: { pages: [], latest: "", newestAt: 0, sizes: { commands: 0, replies: 0 }, parents: [] },
    lasting: { pins: [], withdrawn: [], erased: [], masked: [], earlier: [], continues: [] },
    ...emptySummary(),
    open: [],
    calls: 0,
    tools: {},
    counts: [],
    cwd: null,
    workflow: null,
  };
}

let schema: z.ZodMiniType<JournalHead> | undefined;

/** Opens a stored head of any format so far. */
export function openHead(text: string | undefined): JournalHead {
  if (text === undefined) return emptyHead();
  schema ??= headSchema();
  try {
    return parseStored(schema, text, "the checkpoint", FORMAT);
  } catch (error) {
    const migrated = error instanceof CorruptError && schema.safeParse(migrateHead(text, emptyHead())).data;
    if (!migrated) throw error;
    return migrated;
  }
}

export function openLasting(text: string | undefined): Lasting | undefined {
  try {
    return parseStored(lastingSchema(), text ?? "", "the copy of the pins");
  } catch {
    return undefined;
  }
}

/** Whether the journal has anything that a user or agent wrote. */
export function holdsWords({ task, journal, lasting }: JournalHead): boolean {
  const parts = [journal.pages, lasting.pins, lasting.earlier];
  return task !== null || parts.some(({ length }) => length) || parseLines(journal.latest).some(isEntry);
}

export function runningAgents({ open }: JournalHead): Array<NonNullable<Call["agent"]> & { at: number }> {
  return open.flatMap(({ agent, at }) => (agent ? { ...agent, at } : []));
}
