import MiniSearch from "minisearch";
import type { JournalEntry } from "../journal/line.ts";
import { COMMAND_SHOWN, type Passage, passagesOf, textOf } from "./passages.ts";
import type { Query } from "./query.ts";
import type { SearchedEntry } from "./quote.ts";
import { areRelated, indexedWordsOf, STEM_START, synonymsOf, termsOf } from "./terms.ts";

export interface Match extends Passage {
  score: number;
  /** How many of the query's terms its entry holds. None, if it only follows an entry that holds some. */
  held: number;
}

// These four are all the weights that there are. The rest is BM25, with MiniSearch's defaults.

/** Decisions are in what was said. Output repeats its words, and a later handoff overrules an earlier one. */
const LESSER_TEXT = 0.7;
/** An answer seldom repeats its question, so a term counts this much in the rest of its entry and in the next ones. */
const NEARBY_TERM = 0.5;
/** What is left of that with each entry further away. */
const FADING = 0.8;
/**
 * Whoever says the most has the most chances to match. So a score is divided by this power of the number of
 * passages in its entry, and of its place among the matches of its author.
 */
const CROWDING = 0.25;

/** The passages that match a query or that may answer a match within two entries, best first. */
export function rank(entries: SearchedEntry[], query: Query): Match[] {
  const split = entries.map((entry, index) => passagesOf(entry, index + 1, query.phrases));
  const passages = split.flat();
  const previous = previousInSession(entries);
  const scoresOf = scorer(passages, query);
  const pairScores = scoresOf(...query.pairs.map((_, index) => pairTerm(index)));
  const terms = query.terms.map((term) => {
    // A term counts once for any word that is related to it, and once more for itself.
    const ofPassage = scoresOf(term, related(term));
    const ofEntry = entries.map(() => 0);
    for (const [id, { position }] of passages.entries())
      ofEntry[position - 1] = Math.max(ofEntry[position - 1] ?? 0, ofPassage[id] ?? 0);
    return { ofPassage, ofEntry, nearby: spread(ofEntry, previous) };
  });
  const held = entries.map((_, index) => terms.filter(({ ofEntry }) => ofEntry[index]).length);
  const followsMatch = (index: number) => {
    const kind = entries[index]?.kind;
    // A prompt answers what came just before it, or starts a new subject.
    const last = previous[index] ?? -1;
    const before = kind === "prompt" ? [last] : [last, previous[last] ?? -1];
    // Only the agent's words comment on an output.
    return before.some((each) => held[each] && (kind === "reply" || entries[each]?.author !== "tool"));
  };

  const matches = passages.flatMap((passage, id): Match | [] => {
    const index = passage.position - 1;
    const hasTerm = terms.length === 0 || terms.some(({ ofPassage }) => ofPassage[id]);
    if (!hasTerm && !(passage.start === 0 && followsMatch(index))) return [];
    if (!query.phrases.every((phrase) => phrase.test(searchedText(passage)))) return [];
    const score = terms.reduce(
      (sum, { ofPassage, nearby }) => sum + Math.max(ofPassage[id] ?? 0, nearby[index] ?? 0),
      pairScores[id] ?? 0,
    );
    const weight = weightOf(passage.entry) / (split[index]?.length ?? 1) ** CROWDING;
    return { ...passage, score: score * weight, held: held[index] ?? 0 };
  });
  return matches.sort(byScore);
}

/** Lets the user, the agent and the tools each be heard, however many matches one of them has. */
export function acrossAuthors<Ranked extends Match>(matches: Ranked[]): Ranked[] {
  const places = new Map<string, number>();
  return matches
    .map((match) => {
      const place = (places.get(match.entry.author) ?? 0) + 1;
      places.set(match.entry.author, place);
      return { ...match, score: match.score / place ** CROWDING };
    })
    .sort(byScore);
}

function byScore(one: Match, other: Match): number {
  return other.score - one.score || other.position - one.position;
}

function weightOf({ kind, replacedBy }: SearchedEntry): number {
  return kind === "command" || kind === "edit" || replacedBy ? LESSER_TEXT : 1;
}

/** For each entry, the index of the one before it in its session, or -1. */
function previousInSession(entries: SearchedEntry[]): number[] {
  const latest = new Map<string | undefined, number>();
  return entries.map(({ session }, index) => {
    const before = latest.get(session) ?? -1;
    latest.set(session, index);
    return before;
  });
}

/** What a term counts for in each entry, by the best of its `scores` there and on either side. */
function spread(scores: number[], previous: number[]): number[] {
  const reach = scores.map((score) => score * NEARBY_TERM);
  const nearby = [...reach];
  const pass = (from: number, to: number) => {
    if (from < 0 || to < 0) return;
    nearby[to] = Math.max(nearby[to] ?? 0, reach[from] ?? 0);
    reach[to] = Math.max(reach[to] ?? 0, (reach[from] ?? 0) * FADING);
  };
  for (const [index, before] of previous.entries()) pass(before, index);
  for (const [index, before] of [...previous.entries()].reverse()) pass(index, before);
  return nearby;
}

/** The first passage of an output is found by all of its command, and the others by how that starts. */
function searchedText(passage: Passage): string {
  const { command = "", attachments = [] } = passage.entry;
  const source = passage.start === 0 ? [command, ...attachments] : [command.slice(0, COMMAND_SHOWN)];
  return [...source, textOf(passage)].join("\n");
}

/** Words by which an entry is found though it need not say them, as in "what the user chose" or "build error". */
export function impliedWords({ author, failed }: JournalEntry): string {
  return failed ? "failed error" : author === "user" ? "user" : "";
}

// No word has these signs in it.
const related = (term: string) => `~${term}`;
const pairTerm = (index: number) => `+${index}`;

/** Gives each passage's BM25 score for some terms. */
function scorer(passages: Passage[], { terms, pairs }: Query): (...terms: string[]) => Float64Array {
  const index = new MiniSearch({
    fields: ["text"],
    tokenize: (text) => [
      ...indexedWordsOf(text),
      ...pairs.flatMap((pair, each) => (pair.test(text) ? pairTerm(each) : [])),
    ],
    processTerm: termsAmong(terms),
    searchOptions: { tokenize: (term) => [term], processTerm: (term) => term },
  });
  index.addAll(
    passages.map((passage, id) => ({ id, text: `${searchedText(passage)}\n${impliedWords(passage.entry)}` })),
  );
  return (...wanted) => {
    const scores = new Float64Array(passages.length);
    for (const term of wanted) {
      for (const { id, score } of index.search(term)) scores[id] = (scores[id] ?? 0) + score;
    }
    return scores;
  };
}

/** The index serves one query, so only that query's terms go into it. This is what makes it quick to build. */
function termsAmong(wanted: string[]): (word: string) => string[] {
  const formsOf = (term: string) =>
    wanted.flatMap((each) =>
      term === each ? [each, related(each)] : areRelated(term, each) ? related(each) : [],
    );
  // Stemming is slow, and keeps the start of a word. Most words can be ruled out by that alone.
  const starts = wanted
    .flatMap(synonymsOf)
    .map((term) => term.slice(0, Math.max(1, Math.min(STEM_START, term.length - 1))));
  const mayMatch = new RegExp(`${starts.join("|")}|[^A-Za-z\\d]`, "i");
  const known = new Map<string, string[]>();
  return (word) => {
    let terms = known.get(word);
    if (!terms) {
      terms = word.startsWith("+") ? [word] : mayMatch.test(word) ? termsOf(word).flatMap(formsOf) : [];
      known.set(word, terms);
    }
    return terms;
  };
}
