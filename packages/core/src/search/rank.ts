import MiniSearch from "minisearch";
import type { EntryKind, JournalEntry } from "../journal/entry.ts";
import { type Passage, passagesOf, textOf } from "./passages.ts";
import type { Query } from "./query.ts";
import { indexedWordsOf, termsOf } from "./terms.ts";

export interface Match extends Passage {
  score: number;
  /** The query's terms that it holds. */
  terms: string[];
}

/** Output is most of a journal and repeats its words. Decisions are in what was said. */
const KIND_WEIGHTS: Partial<Record<EntryKind, number>> = { prompt: 1.2, pin: 1.2, command: 0.6, edit: 0.5 };
const COMMAND_FIELD_WEIGHT = 0.5;
/** For each pair of words that stands as it does in the query. */
const PAIR_BONUS = 0.2;
/** A subject runs over several entries, so a match gains this share of the best score next to it. */
const NEIGHBOUR_SHARE = 0.3;
/** "No, skip that" shares no word with its subject, so a short prompt gains this share of the reply before it. */
const ANSWER_SHARE = 0.6;
const SHORT_PROMPT = 200;
/** A term this long also finds the words that start with it, such as a whole commit hash. */
const PREFIX_FROM = 4;

/** The passages that match a query, best first. */
export function rank(entries: JournalEntry[], query: Query): Match[] {
  const passages = entries.flatMap((entry, index) => passagesOf(entry, index + 1, query.phrases));
  const matches =
    query.terms.length > 0
      ? withNeighbours(scoreByTerms(passages, query), entries)
      : passages.map((passage) => ({ ...passage, score: 0, terms: [] }));
  return matches
    .filter((match) => query.phrases.every((phrase) => phrase.test(`${commandOf(match)}\n${textOf(match)}`)))
    .sort((one, other) => other.score - one.score || other.position - one.position);
}

/** The first passage of an output is found by all of its command, and the others by how that starts. */
function commandOf({ entry: { command = "", attachments = [] }, start }: Passage): string {
  return start === 0 ? [command, ...attachments].join("\n") : command.slice(0, 200);
}

function scoreByTerms(passages: Passage[], { terms, pairs }: Query): Match[] {
  const index = new MiniSearch({
    fields: ["text", "command"],
    tokenize: indexedWordsOf,
    processTerm: termsAmong(terms),
  });
  index.addAll(
    passages.map((passage, id) => ({ id, text: textOf(passage), command: commandOf(passage) || undefined })),
  );
  const results = index.search(terms.join(" "), {
    tokenize: (joined) => joined.split(" "),
    processTerm: (term) => term,
    prefix: (term) => term.length >= PREFIX_FROM,
    boost: { command: COMMAND_FIELD_WEIGHT },
  });
  return results.map(({ id, score, queryTerms }) => {
    const passage = passages[id] as Passage;
    const held = pairs.filter((pair) => pair.test(textOf(passage))).length;
    const weight = (KIND_WEIGHTS[passage.entry.kind] ?? 1) * (1 + held * PAIR_BONUS);
    return { ...passage, score: score * weight, terms: queryTerms };
  });
}

/** The index serves one query, so only that query's terms go into it. This is what makes it quick to build. */
function termsAmong(wanted: string[]): (word: string) => string[] {
  const isWanted = (term: string) =>
    wanted.some((each) => (each.length >= PREFIX_FROM ? term.startsWith(each) : term === each));
  // Stemming is slow, and keeps the start of a word. Most words can be ruled out by that alone.
  const starts = wanted.map((term) => term.slice(0, Math.max(1, Math.min(4, term.length - 1))));
  const mayMatch = new RegExp(`${starts.join("|")}|[^A-Za-z\\d]`, "i");
  const known = new Map<string, string[]>();
  return (word) => {
    let terms = known.get(word);
    if (!terms) {
      terms = mayMatch.test(word) ? termsOf(word).filter(isWanted) : [];
      known.set(word, terms);
    }
    return terms;
  };
}

function withNeighbours(matches: Match[], entries: JournalEntry[]): Match[] {
  const best = new Map<number, number>();
  for (const { position, score } of matches) best.set(position, Math.max(best.get(position) ?? 0, score));
  const answersMatch = (position: number) => {
    const [before, entry] = [entries[position - 2], entries[position - 1]];
    return (
      best.has(position - 1) &&
      before?.kind === "reply" &&
      entry?.kind === "prompt" &&
      entry.text.length < SHORT_PROMPT
    );
  };
  const answers = entries.flatMap((entry, index) =>
    answersMatch(index + 1) && !best.has(index + 1)
      ? { entry, position: index + 1, start: 0, end: entry.text.length, score: 0, terms: [] }
      : [],
  );
  return [...matches, ...answers].map((match) => {
    const [before = 0, after = 0] = [best.get(match.position - 1), best.get(match.position + 1)];
    const bonus = Math.max(
      before * (answersMatch(match.position) ? ANSWER_SHARE : NEIGHBOUR_SHARE),
      after * NEIGHBOUR_SHARE,
    );
    return { ...match, score: match.score + bonus };
  });
}
