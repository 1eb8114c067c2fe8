import * as z from "zod/mini";
import type { JournalEntry } from "../journal/line.ts";

/** The kinds of entry, and `failed` for a command that did. */
export const KINDS = [
  "prompt",
  "message",
  "pin",
  "reply",
  "command",
  "failed",
  "plan",
  "report",
  "handoff",
  "edit",
] as const;
export const ORDERS = ["best", "first", "last"] as const;

export type Kind = (typeof KINDS)[number];

/** A `query` is searched for, in the entry with the `id` if there is one. An `id` alone is read. With neither, an outline is given. */
export interface RecallRequest {
  query?: string;
  id?: string;
  /** Of a long entry or outline, from 1. */
  page?: number;
  /** How many entries to add on each side of the one with the `id`. */
  around?: number;
  kind?: Kind;
  /** The most entries to show. */
  limit?: number;
  /** `first` and `last` give, by time, the entries that hold the most of the words. */
  order?: (typeof ORDERS)[number];
  /** Asks for all of the repository's sessions. It is for the caller to supply their entries. */
  project?: boolean;
}

export function isOfKind(entry: JournalEntry, kind: Kind | undefined): boolean {
  return kind === "failed" ? !!entry.failed : entry.kind === (kind ?? entry.kind);
}

/** This goes into every request to the model, so it is short. An answer explains the rest. */
export const RECALL_TOOL = {
  name: "recall",
  description: "Search what was said and run earlier, even before a context reset. Or read an entry by id.",
  inputSchema: {
    type: "object" as const,
    properties: {
      query: { type: "string" as const },
      id: { type: "string" as const },
      page: { type: "integer" as const },
    },
  },
};

/** For a host, whose sessions are part of a project. */
export const PROJECT_RECALL_TOOL: typeof RECALL_TOOL & { inputSchema: { properties: { project: object } } } =
  {
    ...RECALL_TOOL,
    description:
      "Search what was said and run earlier in this task or, with project, in any session. Or read an entry by id.",
    inputSchema: {
      ...RECALL_TOOL.inputSchema,
      properties: { ...RECALL_TOOL.inputSchema.properties, project: { type: "boolean" } },
    },
  };

/** Built when it is needed, since every hook loads this file. */
function inputSchema() {
  const lenient = <Schema extends z.ZodMiniType>(schema: Schema) => z.catch(z.optional(schema), undefined);
  const text = lenient(z.pipe(z.union([z.string(), z.number()]), z.transform(String)));
  const count = lenient(z.pipe(z.coerce.number(), z.int().check(z.gte(1))));
  return z.object({
    query: text,
    id: text,
    page: count,
    around: count,
    limit: count,
    kind: lenient(z.enum(KINDS)),
    order: lenient(z.enum(ORDERS)),
    project: lenient(z.union([z.boolean(), z.stringbool()])),
  });
}

/** The command's options, as a skill's arguments or a tool's query give them. In quotes, they are words. */
const OPTION = /"[^"]*"|(?<!\S)--(?:project|(id|page|around|limit|kind|order)[= ]+([\w-]+))(?!\S)/g;
const ID = /^[a-z][a-z\d]{7}$/;

/** Reads the arguments of a tool call, or a skill's line of them. A model wrote them, so nothing is refused. */
export function parseRecallRequest(input: unknown): RecallRequest {
  const schema = inputSchema();
  const request = schema.safeParse(typeof input === "string" ? { query: input } : input).data ?? {};
  const hasWords = !!request.query?.replace(OPTION, "").trim();
  const query = request.query?.replace(OPTION, (found, name = "project", value = "true") => {
    const option = schema.parse({ [name]: value })[name as keyof RecallRequest];
    // `docker --id flag` and `sort --order size` are words to search for.
    if (found.startsWith('"') || option === undefined || (name === "id" && hasWords && !ID.test(value)))
      return found;
    Object.assign(request, { [name]: option });
    return "";
  });
  return { ...request, query: query?.trim() || undefined };
}
