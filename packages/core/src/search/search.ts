import { RECALL_OPENING } from "../messages/own-output.ts";
import { type DistinctMatch, withoutDuplicates } from "./duplicates.ts";
import { COMMAND_SHOWN, textOf } from "./passages.ts";
import { parseQuery, type Query } from "./query.ts";
import {
  type Asking,
  excerpt,
  PAST_NOTICE,
  type Quotation,
  type RecallAnswer,
  renderQuotation,
  type SearchedEntry,
} from "./quote.ts";
import { acrossAuthors, type Match, rank } from "./rank.ts";
import { isOfKind, type RecallRequest } from "./request.ts";

const ORDER_NAMES = { best: "best match first", first: "earliest first", last: "latest first" };
/** More passages than an answer of the usual size can hold. */
const CANDIDATES = 40;
/** So many of the best passages go before the latest ones. */
const BEST = 3;
const GAP = "\n[…]\n";

/** Of one entry, best first. */
type Passages = [DistinctMatch, ...DistinctMatch[]];

/** The best passages for a query, as many as fit in an answer. */
export function search(
  entries: SearchedEntry[],
  request: RecallRequest & { query: string },
  asking: Asking,
): RecallAnswer {
  const { id, kind, order = "best", limit = Infinity } = request;
  const query = parseQuery(request.query);
  const matches = rank(entries, query).filter(({ entry, held }) =>
    id ? entry.id === id && (held > 0 || query.terms.length === 0) : isOfKind(entry, kind),
  );
  const mostHeld = matches.reduce((most, { held }) => Math.max(most, held), 0);
  const foundLittle = matches.length === 0 || mostHeld < query.terms.length;
  const notes =
    asking.scope === "task" && foundLittle && !id
      ? ["Only this task was searched. For all of this repository's sessions, recall --project WORDS."]
      : [];
  if (matches.length === 0) {
    const advice = query.phrases.length > 0 ? "Try it without quotes" : "Try other words";
    const text = [`${RECALL_OPENING} no match. ${advice}, or give no words for an outline.`, ...notes].join(
      "\n\n",
    );
    return { text, results: [], notes, page: 1, pages: 1 };
  }

  const opening = `${RECALL_OPENING} ${ORDER_NAMES[order]}; a higher # is later. ${PAST_NOTICE} To read an entry whole, ${asking.command} --id ID. To narrow, add --kind prompt|failed or --order first|last.`;
  const most = CANDIDATES + (request.limit ?? 0) * BEST;
  const candidates =
    order === "best" ? withLatest(matches, mostHeld, most) : byTime(matches, mostHeld, order, most);
  const room = asking.room - [opening, ...notes].join("\n\n").length;
  const chosen = fill(candidates, query, { limit, room, now: asking.now });
  return {
    text: [opening, ...chosen.map(({ text }) => text), ...notes].join("\n\n"),
    results: chosen.map(({ quotation }) => quotation),
    notes,
    page: 1,
    pages: 1,
  };
}

/** What was said last on a subject may overrule better matches, so the user's and the agent's each keep a place. */
function withLatest(matches: Match[], mostHeld: number, most: number): DistinctMatch[] {
  // Repeats of one output can be most of the matches.
  const best = acrossAuthors(withoutDuplicates(matches.slice(0, most * most))).slice(0, most);
  const onSubject = matches.filter(
    ({ entry, held }) => entry.kind !== "edit" && held >= mostHeld / 2 && held > 0,
  );
  const latest = ["user", "agent"].flatMap((author) => {
    const own = onSubject.filter(({ entry }) => entry.author === author);
    const last = own.reduce((later, { position }) => Math.max(later, position), 0);
    const match = own.find(({ position }) => position === last);
    return match ? (best.find((each) => each.entry === match.entry) ?? { ...match, similar: [] }) : [];
  });
  return [...new Set([...best.slice(0, BEST), ...latest, ...best])];
}

/** The best passage of each entry that holds the most terms. Repeats stay, since their times are what is asked for. */
function byTime(matches: Match[], mostHeld: number, order: "first" | "last", most: number): DistinctMatch[] {
  const best = new Map(
    matches
      .filter(({ held }) => held === mostHeld)
      .reverse()
      .map((match) => [match.entry, match]),
  );
  return [...best.values()]
    .sort((one, other) => (one.position - other.position) * (order === "first" ? 1 : -1))
    .slice(0, most)
    .map((match) => ({ ...match, similar: [] }));
}

/** Takes each passage that still fits. Those of one entry share a label, in the place of the first of them. */
function fill(
  matches: DistinctMatch[],
  query: Query,
  { limit, room, now }: { limit: number; room: number; now: number },
): { quotation: Quotation; text: string }[] {
  const blocks = new Map<SearchedEntry, { passages: Passages; quotation: Quotation; text: string }>();
  let free = room;
  for (const match of matches) {
    const before = blocks.get(match.entry);
    if (!before && blocks.size === limit) continue;
    const passages: Passages = before ? [...before.passages, match] : [match];
    const quotation = quote(passages, query);
    const text = renderQuotation(quotation, now);
    const cost = text.length - (before?.text.length ?? -"\n\n".length);
    if (cost >= free) continue;
    free -= cost;
    blocks.set(match.entry, { passages, quotation, text });
  }
  return [...blocks.values()];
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
  const whole = excerpt(entry, position, entry.text.length, COMMAND_SHOWN);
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
  for (const line of command.slice(COMMAND_SHOWN).match(/.{1,200}\S{0,60}/gu) ?? []) {
    if (held(line) > most) [best, most] = [line, held(line)];
  }
  return best;
}
