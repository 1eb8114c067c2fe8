import { head } from "../text.ts";
import { type DistinctMatch, withoutDuplicates } from "./duplicates.ts";
import { RECALL_OPENING } from "./own-output.ts";
import { parseQuery, type Query } from "./query.ts";
import {
  ANSWER_CHARACTERS,
  excerpt,
  PAST_NOTICE,
  type Quotation,
  type RecallAnswer,
  renderQuotation,
  type SearchedEntry,
} from "./quote.ts";
import { rank } from "./rank.ts";

const OPENING = `${RECALL_OPENING} best match first; a higher # is later. ${PAST_NOTICE} To read an entry whole, recall --id ID.`;
/** More than an answer can hold. */
const CANDIDATES = 40;
const COMMAND_CHARACTERS = 160;

/** The best passages for a query, as many as fit in an answer. */
export function search(entries: SearchedEntry[], words: string, now: number): RecallAnswer {
  const query = parseQuery(words);
  const matches = withoutDuplicates(rank(entries, query), CANDIDATES);
  if (matches.length === 0) {
    const advice = query.phrases.length > 0 ? "Try it without quotes" : "Try other words";
    const text = `${RECALL_OPENING} no match. ${advice}, or give no words for an outline.`;
    return { text, results: [], page: 1, pages: 1 };
  }

  const render = (chosen: DistinctMatch[]) =>
    [OPENING, ...chosen.map((match) => renderQuotation(quote(match, query), now))].join("\n\n");
  let chosen: DistinctMatch[] = [];
  for (const match of matches) {
    const more = withMatch(chosen, match);
    if (render(more).length < ANSWER_CHARACTERS) chosen = more;
  }
  return { text: render(chosen), results: chosen.map((match) => quote(match, query)), page: 1, pages: 1 };
}

/** A passage that goes on from a chosen one joins it, and needs no label of its own. */
function withMatch(chosen: DistinctMatch[], match: DistinctMatch): DistinctMatch[] {
  const next = chosen.find(
    ({ entry, start, end }) => entry === match.entry && (end === match.start || start === match.end),
  );
  if (!next) return [...chosen, match];
  const joined = { ...next, start: Math.min(next.start, match.start), end: Math.max(next.end, match.end) };
  return chosen.with(chosen.indexOf(next), joined);
}

function quote(
  { entry, position, start, end, similar }: DistinctMatch,
  { phrases, words }: Query,
): Quotation {
  const { command = "" } = entry;
  const quotation = { ...excerpt(entry, position, start, end, COMMAND_CHARACTERS), similar };
  if (start > 0 || command.length <= COMMAND_CHARACTERS) return quotation;
  // What matched may be far down a long command, such as a script or a commit message. Then that line is shown too.
  const patterns = [...phrases, ...words];
  const held = (line: string) => patterns.filter((pattern) => pattern.test(line)).length;
  const lines = command.slice(COMMAND_CHARACTERS).match(/.{1,200}\S{0,60}/g) ?? [];
  const line = lines.reduce((best, each) => (held(each) > held(best) ? each : best), "");
  const isNeeded = held(line) > held(`${quotation.command}\n${quotation.text}`);
  return isNeeded ? { ...quotation, command: `${quotation.command}\n…${head(line, 260)}…` } : quotation;
}
