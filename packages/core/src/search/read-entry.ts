import { oneLine } from "../text.ts";
import { RECALL_OPENING } from "./own-output.ts";
import { endOfPart } from "./passages.ts";
import {
  ANSWER_CHARACTERS,
  excerpt,
  PAST_NOTICE,
  type Quotation,
  type RecallAnswer,
  renderQuotation,
  type SearchedEntry,
} from "./quote.ts";

/** What an answer keeps free for its own words, and what each neighbour's label and command may take. */
const OWN_WORDS = 600;
const NEIGHBOUR_LABEL = 230;
const MOST_AROUND = 3;

export function refusal(reason: string): RecallAnswer {
  return { text: `${RECALL_OPENING} ${reason}`, results: [], page: 1, pages: 1, failed: true };
}

/** One page of an entry, between excerpts of the `around` entries on each side of it. */
export function readEntry(
  entries: SearchedEntry[],
  { id, page, around }: { id: string; page: number; around: number },
  now: number,
): RecallAnswer {
  const index = entries.findIndex((entry) => entry.id === id);
  const entry = entries[index];
  if (!entry)
    return refusal(
      `no entry has the id ${JSON.stringify(oneLine(id, 40).replace(/[^\w-]/g, ""))}. It may have been taken back or forgotten.`,
    );

  const reach = Math.min(around, MOST_AROUND);
  const pages = pagesOf(entry, index + 1, (ANSWER_CHARACTERS - OWN_WORDS) / (reach > 0 ? 2 : 1));
  const shown = pages[page - 1];
  if (!shown) return refusal(`the last page of ${id} is page ${pages.length}.`);

  const first = Math.max(0, index - reach);
  const nearby = entries.slice(first, index + reach + 1);
  const free = ANSWER_CHARACTERS - OWN_WORDS - renderQuotation(shown, now).length;
  const share = Math.floor(free / Math.max(1, nearby.length - 1)) - NEIGHBOUR_LABEL;
  const results = nearby.map((each, offset) =>
    each === entry ? shown : excerpt(each, first + offset + 1, endOfPart(each.text, 0, share), 80),
  );

  const options = `--id ${id}${reach > 0 ? ` --around ${reach}` : ""}`;
  const opening = `${RECALL_OPENING} entry ${id}${pages.length > 1 ? `, page ${page} of ${pages.length}` : ""}. ${PAST_NOTICE}`;
  const closing =
    page < pages.length
      ? `For the next page, recall ${options} --page ${page + 1}`
      : reach === 0 && `For what came before and after, recall ${options} --around 2`;
  const text = [opening, ...results.map((each) => renderQuotation(each, now)), closing]
    .filter(Boolean)
    .join("\n\n");
  return { text, results, page, pages: pages.length };
}

/** A command can be long too, so the pages run through the command and then through the text. */
function pagesOf(entry: SearchedEntry, position: number, size: number): Quotation[] {
  const { command = "", text } = entry;
  const whole = command + text;
  const pages: Quotation[] = [];
  let start = 0;
  do {
    const end = endOfPart(whole, start, size);
    pages.push({
      ...entry,
      position,
      command: command.slice(start, end) || undefined,
      text: whole.slice(Math.max(start, command.length), end),
      partial: end - start < whole.length,
    });
    start = end;
  } while (start < whole.length);
  return pages;
}
