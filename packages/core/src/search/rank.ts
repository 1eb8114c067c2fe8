import MiniSearch from "minisearch";
import { COMMAND_SHOWN, type Passage, passagesOf, textOf } from "./passages.ts";
import type { Query } from "./query.ts";
import type { SearchedEntry } from "./quote.ts";
import { areRelated, indexedWordsOf, STEM_START, termsOf } from "./terms.ts";

export interface Match extends Passage {
  score: number;
  /** How many of the query's terms its entry holds. None, if it only follows an entry that holds some. */
  held: number;
}

// These three are all the weights that there are. The rest is BM25, with MiniSearch's defaults.

/** Decisions are in what was said. Output repeats its words, and a later handoff overrules an earlier one. */
const LESSER_TEXT = 0.7;
/** An answer seldom repeats its question, so a term also counts where it only stands nearby. */
const NEARBY_TERM = 0.5;
/** A long entry has many chances to match, so its scores are divided by this power of its number of passages. */
const LENGTH_POWER = 0.25;

/** An answer stands within this many entries of its question. */
const REACH = 2;

/** The passages that match a query or follow a match, best first. */
export function rank(entries: SearchedEntry[], query: Query): Match[] {
  const split = entries.map((entry, index) => passagesOf(entry, index + 1, query.phrases));
  const passages = split.flat();
  const scoresOf = scorer(passages, query);
  const nearby = nearbyEntries(entries);
  const scores = new Float64Array(passages.length);
  const held = new Uint16Array(entries.length);
  const isMatch = new Uint8Array(passages.length).fill(query.terms.length === 0 ? 1 : 0);

  for (const term of query.terms) {
    // A term counts once for any word that is related to it, and once more for itself.
    const own = scoresOf(term, related(term));
    const best = new Float64Array(entries.length);
    passages.forEach(({ position }, id) => {
      best[position - 1] = Math.max(best[position - 1] ?? 0, own[id] ?? 0);
    });
    const around = nearby.map(({ all }) => NEARBY_TERM * Math.max(...all.map((index) => best[index] ?? 0)));
    passages.forEach(({ position }, id) => {
      scores[id] = (scores[id] ?? 0) + Math.max(own[id] ?? 0, around[position - 1] ?? 0);
      if (own[id]) isMatch[id] = 1;
    });
    best.forEach((score, index) => {
      if (score > 0) held[index] = (held[index] ?? 0) + 1;
    });
  }
  const pairScores = scoresOf(...query.pairs.map((_, index) => pairTerm(index)));

  return passages
    .flatMap((passage, id) => {
      const index = passage.position - 1;
      const followsMatch = passage.start === 0 && nearby[index]?.before.some((each) => held[each]);
      if (!isMatch[id] && !followsMatch) return [];
      if (!query.phrases.every((phrase) => phrase.test(searchedText(passage)))) return [];
      const weight = weightOf(passage.entry) / (split[index]?.length ?? 1) ** LENGTH_POWER;
      return {
        ...passage,
        score: ((scores[id] ?? 0) + (pairScores[id] ?? 0)) * weight,
        held: held[index] ?? 0,
      };
    })
    .sort((one, other) => other.score - one.score || other.position - one.position);
}

function isOutput({ kind }: SearchedEntry): boolean {
  return kind === "command" || kind === "edit";
}

function weightOf(entry: SearchedEntry): number {
  return isOutput(entry) || entry.replacedBy ? LESSER_TEXT : 1;
}

/**
 * For each entry, the indexes of those just `before` it in its session, and of `all` whose words count for it:
 * those, itself, the next and, for what was said, the prompt that it answers.
 */
function nearbyEntries(entries: SearchedEntry[]): { before: number[]; all: number[] }[] {
  const nearby: { before: number[]; all: number[] }[] = [];
  const sessions = new Map<string | undefined, { before: number[]; prompt: number[] }>();
  for (const [index, entry] of entries.entries()) {
    const { before: latest = [], prompt = [] } = sessions.get(entry.session) ?? {};
    // A prompt answers what came just before it, or starts a new subject.
    const before = entry.kind === "prompt" ? latest.slice(-1) : latest;
    nearby.push({ before, all: [index, ...before, ...(isOutput(entry) ? [] : prompt)] });
    nearby[before.at(-1) ?? -1]?.all.push(index);
    sessions.set(entry.session, {
      before: [...before, index].slice(-REACH),
      prompt: entry.kind === "prompt" ? [index] : prompt,
    });
  }
  return nearby;
}

/** The first passage of an output is found by all of its command, and the others by how that starts. */
function searchedText(passage: Passage): string {
  const { command = "", attachments = [], failed } = passage.entry;
  const source = passage.start === 0 ? [command, ...attachments] : [command.slice(0, COMMAND_SHOWN)];
  return [...source, textOf(passage), failed ? "failed error" : ""].join("\n");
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
  index.addAll(passages.map((passage, id) => ({ id, text: searchedText(passage) })));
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
  const starts = wanted.map((term) => term.slice(0, Math.max(1, Math.min(STEM_START, term.length - 1))));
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
