import { stemmer } from "stemmer";

/** Scripts that are written without spaces between words, and Korean, whose words carry their particles. */
const UNSPACED = "\\u0e00-\\u0eff\\u3040-\\u30ff\\u3400-\\u9fff\\uac00-\\ud7af\\uf900-\\ufaff";
/**
 * Letters and digits, by their ranges: a pattern with `\p{L}` takes several times as long to run. The ranges
 * left out are punctuation, symbols and emoji.
 */
export const WORD: RegExp = new RegExp(
  `[${UNSPACED}]+|[\\w\\u00c0-\\u0dff\\u0f00-\\u1fff\\uff10-\\uff19\\uff21-\\uff3a\\uff41-\\uff5a]+`,
  "g",
);
const IS_UNSPACED = new RegExp(`^[${UNSPACED}]`);

export function wordsOf(text: string): string[] {
  return text.match(WORD) ?? [];
}

/** Tools often print JSON, where the `n` of a line break sticks to the next word. That word is added without it. */
export function indexedWordsOf(text: string): string[] {
  return text.includes("\\n") ? wordsOf(text).concat(text.match(/(?<=\\[nt])\w+/g) ?? []) : wordsOf(text);
}

/** The terms by which a word is found: `GetSessionLogs` by itself, and by `get`, `session` and `log`. */
export function termsOf(word: string): string[] {
  if (IS_UNSPACED.test(word)) return [...word, ...pairsOf(word)];
  if (/^[a-z]+$/.test(word)) return [stemmer(word)];
  const plain = /^\w+$/.test(word) ? word : word.normalize("NFKD").replace(/[\u0300-\u036f]/g, "");
  const parts = plain
    .split(/_+|(?<=[a-z])(?=[A-Z])|(?<=[A-Z\d])(?=[A-Z][a-z]{2})|(?<=^[A-Za-z]{3,})(?=\d+$)/)
    .filter(Boolean);
  const forms = parts.length > 1 ? [parts.join(""), ...parts] : parts;
  return forms.map((form) => stemmer(form));
}

/** As `termsOf`, but a single character of a longer run would match almost any text in its script. */
export function queryTermsOf(word: string): string[] {
  return IS_UNSPACED.test(word) && word.length > 1 ? pairsOf(word) : termsOf(word);
}

/** Terms that share fewer characters than this are not related. */
export const STEM_START = 4;

/** The stems of two things that are often asked for, and are said in several ways. */
const SYNONYMS = [
  ["caus", "becaus", "reason"],
  ["error", "fail", "failur"],
];

/** The term itself is among them. */
export function synonymsOf(term: string): string[] {
  return SYNONYMS.find((group) => group.includes(term)) ?? [term];
}

/** Whether two terms mean the same, or one starts with the other: `lint` and `linter`, a short hash and the whole. */
export function areRelated(one: string, other: string): boolean {
  const [short, long] = one.length < other.length ? [one, other] : [other, one];
  return (short.length >= STEM_START && long.startsWith(short)) || synonymsOf(one).includes(other);
}

function pairsOf(run: string): string[] {
  return Array.from({ length: run.length - 1 }, (_, index) => run.slice(index, index + 2));
}
