import * as z from "zod/mini";

/** With an `id`, that entry is wanted. Otherwise a search for the `query` or, with none, an outline. */
export interface RecallRequest {
  query?: string;
  id?: string;
  /** Of a long entry or outline, from 1. */
  page?: number;
  /** How many entries to add on each side of the one with the `id`. */
  around?: number;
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

/** Built when it is needed, since every hook loads this file. */
function inputSchema() {
  const text = z.catch(z.optional(z.pipe(z.union([z.string(), z.number()]), z.transform(String))), undefined);
  const count = z.catch(z.optional(z.pipe(z.coerce.number(), z.int().check(z.gte(1)))), undefined);
  return z.object({ query: text, id: text, page: count, around: count });
}

/** A query that is nothing but the command's options, which is how a skill's arguments give them. */
const OPTIONS = /^(?:\s*--(?:id|page|around)[= ]+[\w-]+)+\s*$/;

/** Reads the arguments of a tool call, or a skill's line of them. A model wrote them, so nothing is refused. */
export function parseRecallRequest(input: unknown): RecallRequest {
  const toolInput = inputSchema();
  const request = toolInput.safeParse(typeof input === "string" ? { query: input } : input).data ?? {};
  const { query = "" } = request;
  if (!OPTIONS.test(query)) return request;
  const options = [...query.matchAll(/--(\w+)[= ]+([\w-]+)/g)].map(([, name, value]) => [name, value]);
  return toolInput.parse({ ...request, query: undefined, ...Object.fromEntries(options) });
}
