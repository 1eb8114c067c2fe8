import { isRecallOutput } from "../messages/own-output.ts";
import { outline } from "./outline.ts";
import { ANSWER_CHARACTERS, type Asking, type RecallAnswer, type SearchedEntry } from "./quote.ts";
import { readEntry, refusal } from "./read-entry.ts";
import type { RecallRequest } from "./request.ts";
import { search } from "./search.ts";

const MOST_QUERY_CHARACTERS = 1000;

export interface RecallOptions extends Partial<Pick<Asking, "scope" | "room">> {
  /** Sentences to end the answer with, such as what could not be searched. */
  notes?: string[];
}

/** Answers a request from the entries of a journal, or of several, which are in order of time. */
export function recall(
  journal: SearchedEntry[],
  request: RecallRequest,
  now: number,
  { scope = "conversation", room = ANSWER_CHARACTERS, notes = [] }: RecallOptions = {},
): RecallAnswer {
  const entries = withReplacedHandoffs(journal.filter((entry) => !isRecallOutput(entry)));
  const ending = notes.map((note) => `\n\n${note}`).join("");
  const command = scope === "project" ? "recall --project" : "recall";
  const answer = answerFrom(entries, request, { now, scope, command, room: room - ending.length });
  return { ...answer, text: answer.text + ending, notes: [...answer.notes, ...notes] };
}

function answerFrom(entries: SearchedEntry[], request: RecallRequest, asking: Asking): RecallAnswer {
  const words = request.query?.trim() ?? "";
  // An agent that has read an id in a record may well give it as the words.
  const isId = entries.some((entry) => entry.id === words);
  const [id, query] = isId ? [words, ""] : [request.id?.trim(), words];
  if (id && !entries.some((entry) => entry.id === id)) {
    const elsewhere = asking.scope === "task" ? " If it is from another task, add --project." : "";
    return refusal(
      `no entry has the id ${JSON.stringify(id.replace(/[^\w-]/g, "").slice(0, 40))}. It may have been taken back or forgotten.${elsewhere}`,
    );
  }
  if (!query) return id ? readEntry(entries, { ...request, id }, asking) : outline(entries, request, asking);
  if (query.length > MOST_QUERY_CHARACTERS)
    return refusal(`a query can have at most ${MOST_QUERY_CHARACTERS} characters. Give a few words.`);
  if ((request.page ?? 1) > 1) return refusal("a search has one page. For other matches, give other words.");
  return search(entries, { ...request, id, query }, asking);
}

/** Marks each handoff that is not the latest of its task. */
function withReplacedHandoffs(entries: SearchedEntry[]): SearchedEntry[] {
  const taskOf = ({ task, session }: SearchedEntry) => task?.id ?? session;
  const latest = new Map(
    entries.filter(({ kind }) => kind === "handoff").map((each) => [taskOf(each), each.id]),
  );
  return entries.map((entry) => {
    const replacedBy = entry.kind === "handoff" && !entry.replacedBy ? latest.get(taskOf(entry)) : undefined;
    return replacedBy && replacedBy !== entry.id ? { ...entry, replacedBy } : entry;
  });
}
