import { isLocation, isStandIn } from "./values.ts";

const QUOTED =
  /(\\"|""")[^"\n]{0,20000}?\1|"(?:[^"\\\n]|\\.){0,20000}"|'[^'\n]{0,20000}'|`[^`\s]{1,20000}`|“[^”\n]{1,200}”/y;
/** As in Python's `b"…"` and C#'s `@"…"`. */
const STRING_PREFIX = /^[bfru@]["']/;
/** Ends at white space, at Chinese, Japanese or Korean text, and where a query or a list goes on to its next field. */
const UNQUOTED =
  /(?:(?![&,][\w.-]{1,40}=|;[\w ]{1,40}=|&&|\\[nr"]|<\/|["'`](?!\w))[^\s\u2e80-\ud7ff\uff00-\uffef]){1,20000}/y;
const OPENING: Record<string, string> = { ")": "(", "]": "[", "}": "{", ">": "<" };

export interface Value {
  start: number;
  end: number;
  value: string;
  /** The mark that closes it, if it is quoted. */
  quote?: string;
}

/**
 * Reads the value that follows a name, in an assignment or in a sentence. `search` is the pattern that found the
 * name. Undefined if there is no value, or if it only says where the secret is.
 */
export function readValue(text: string, position: number, search: RegExp): Value | undefined {
  const found = readQuoted(text, position) ?? readWord(text, position);
  // Otherwise every name inside one very long word would read the rest of it again.
  if (!found.quote && found.value.length > 200) search.lastIndex = found.end;
  return found.value && !isStandIn(found.value) && !isLocation(found.value) ? found : undefined;
}

function readQuoted(text: string, position: number): Value | undefined {
  QUOTED.lastIndex = STRING_PREFIX.test(text.slice(position, position + 2)) ? position + 1 : position;
  const match = QUOTED.exec(text);
  if (!match) return undefined;
  const quote = match[1] ?? match[0].slice(-1);
  const [start, end] = [match.index + quote.length, QUOTED.lastIndex - quote.length];
  return { start, end, value: text.slice(start, end), quote };
}

function readWord(text: string, position: number): Value {
  // A line that was cut off has lost its closing quote.
  const start = /["'`]/.test(text.charAt(position)) ? position + 1 : position;
  UNQUOTED.lastIndex = start;
  const value = withoutPunctuation(UNQUOTED.exec(text)?.[0] ?? "");
  return { start, end: start + value.length, value };
}

/** A last comma, full stop or end of bold text belongs to the sentence, and so does a bracket that the word did not open. */
function withoutPunctuation(word: string): string {
  const unopened = Object.keys(OPENING).filter((bracket) => !word.includes(OPENING[bracket] as string));
  const marks = [".", ",", ";", ":", "?", ...unopened];
  let { length } = word;
  while (marks.includes(word.charAt(length - 1))) length--;
  return word.slice(0, length).replace(/(?<!\*)\*\*$/, "");
}
