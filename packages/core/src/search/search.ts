import { type DistinctMatch, withoutDuplicates } from "./duplicates.ts";
import { RECALL_OPENING } from "./own-output.ts";
import { textOf } from "./passages.ts";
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
const GAP = "\n[…]\n";

/** Of one entry, best first. */
type Passages = [DistinctMatch, ...DistinctMatch[]];

/** The best passages for a query, as many as fit in an answer. */
export function search(entries: SearchedEntry[], words: string, now: number): RecallAnswer {
  const query = parseQuery(words);
  const matches = withoutDuplicates(rank(entries, query), CANDIDATES);
  if (matches.length === 0) {
    const advice = query.phrases.length > 0 ? "Try it without quotes" : "Try other words";
    const text = `${RECALL_OPENING} no match. ${advice}, or give no words for an outline.`;
    return { text, results: [], page: 1, pages: 1 };
  }

  // The passages of one entry share a label, in the place of the best of them.
  const blocks = new Map<SearchedEntry, { passages: Passages; quotation: Quotation; text: string }>();
  let free = ANSWER_CHARACTERS - OPENING.length;
  for (const match of matches) {
    const before = blocks.get(match.entry);
    const passages: Passages = before ? [...before.passages, match] : [match];
    const quotation = quote(passages, query);
    const text = `\n\n${renderQuotation(quotation, now)}`;
    const cost = text.length - (before?.text.length ?? 0);
    if (cost >= free) continue;
    free -= cost;
    blocks.set(match.entry, { passages, quotation, text });
  }
  const chosen = [...blocks.values()];
  return {
    text: OPENING + chosen.map(({ text }) => text).join(""),
    results: chosen.map(({ quotation }) => quotation),
    page: 1,
    pages: 1,
  };
}

function quote(passages: Passages, query: Query): Quotation {
  const [{ entry, position, similar }] = passages;
  const inOrder = passages.toSorted((one, other) => one.start - other.start);
  const text = inOrder
    .map(
      (passage, index) =>
        (index > 0 && inOrder[index - 1]?.end !== passage.start ? GAP : "") + textOf(passage),
    )
    .join("");
  const whole = excerpt(entry, position, entry.text.length, COMMAND_CHARACTERS);
  const line =
    inOrder[0]?.start === 0 && matchingLine(entry.command ?? "", `${whole.command}\n${text}`, query);
  return {
    ...whole,
    ...(line && { command: `${whole.command}\n…${line}…` }),
    text,
    partial: whole.partial || text !== entry.text,
    similar,
  };
}

/** What matched may be far down a long command, such as a script or a commit message, and not be `shown`. */
function matchingLine(command: string, shown: string, { phrases, words }: Query): string | undefined {
  const held = (text: string) => [...phrases, ...words].filter((pattern) => pattern.test(text)).length;
  let [best, most] = [undefined as string | undefined, held(shown)];
  for (const line of command.slice(COMMAND_CHARACTERS).match(/.{1,200}\S{0,60}/gu) ?? []) {
    if (held(line) > most) [best, most] = [line, held(line)];
  }
  return best;
}
