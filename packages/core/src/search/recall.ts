import { outline } from "./outline.ts";
import { isRecallOutput } from "./own-output.ts";
import type { RecallAnswer, SearchedEntry } from "./quote.ts";
import { readEntry, refusal } from "./read-entry.ts";
import type { RecallRequest } from "./request.ts";
import { search } from "./search.ts";

export type { RecallAnswer, SearchedEntry };

const MOST_QUERY_CHARACTERS = 1000;

/** Answers a request from the entries of a journal, which are in order of time. */
export function recall(journal: SearchedEntry[], request: RecallRequest, now: number): RecallAnswer {
  const entries = journal.filter((entry) => !isRecallOutput(entry));
  const { page = 1, around = 0 } = request;
  const query = request.query?.trim() ?? "";
  // An agent that has read an id in a record may well give it as the words.
  const id = request.id?.trim() || entries.find((entry) => entry.id === query)?.id;
  if (id) return readEntry(entries, { id, page, around }, now);
  if (query.length > MOST_QUERY_CHARACTERS)
    return refusal(`a query can have at most ${MOST_QUERY_CHARACTERS} characters. Give a few words.`);
  if (query && page > 1) return refusal("a search has one page. For other matches, give other words.");
  return query ? search(entries, query, now) : outline(entries, page, now);
}
