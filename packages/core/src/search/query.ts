import { escapeRegExp } from "../text.ts";
import { areRelated, queryTermsOf, termsOf, WORD, wordsOf } from "./terms.ts";

export interface Query {
  terms: string[];
  /** Each word as it was given. */
  words: RegExp[];
  /** The words in quotes, as they were given. */
  exact: string[];
  /** Words in quotes. A match must hold each of them exactly, apart from letter case and white space. */
  phrases: RegExp[];
  /** Words that stand together in the query, as in `resume.go:406`. A match is better for each that it holds. */
  pairs: RegExp[];
}

/** They make up much of a question, and say nothing of its subject. */
const STOP_WORDS = new Set(
  `a about after an and are as at be been before but by can did do does for from had has have how i if in into is it
  its me my of on or our s so that the their them then there they this to us was we were what when where which who
  why will with would you your`.split(/\s+/),
);

export function parseQuery(text: string): Query {
  const words = wordsOf(text);
  const telling = words.filter((word) => !STOP_WORDS.has(word.toLowerCase()));
  const quoted = [...text.matchAll(/["“]([^"“”]+)["”]/g)]
    .map(([, phrase = ""]) => phrase.trim())
    .filter(Boolean);
  // A query such as `=>` has no word, and can only be meant exactly.
  const phrases = words.length > 0 || quoted.length > 0 ? quoted : [text.trim()];
  return {
    terms: [...new Set((telling.length > 0 ? telling : words).flatMap(queryTermsOf))],
    words: telling.map(patternOf),
    exact: phrases,
    phrases: phrases.map(patternOf),
    pairs: telling.slice(1).map((word, index) => new RegExp(`${telling[index]}\\W{1,4}${word}`, "i")),
  };
}

/** A text with `mark` applied to each word that a query matches. */
export function markMatches(text: string, { terms }: Query, mark: (word: string) => string): string {
  const isMatch = (word: string) => termsOf(word).some((own) => terms.some((term) => areRelated(own, term)));
  return text.replace(WORD, (word) => (isMatch(word) ? mark(word) : word));
}

function patternOf(phrase: string): RegExp {
  return new RegExp(escapeRegExp(phrase).replace(/\s+/g, "\\s+"), "i");
}
