import { RECALL_OPENING } from "../messages/own-output.ts";
import { endOfPart } from "./passages.ts";
import {
  ANSWER_CHARACTERS,
  type Asking,
  excerpt,
  PAGE_CHARACTERS,
  PAST_NOTICE,
  type Quotation,
  type RecallAnswer,
  renderQuotation,
  type SearchedEntry,
} from "./quote.ts";
import type { RecallRequest } from "./request.ts";

/** What an answer keeps free for its opening and its last lines. */
const OWN_WORDS = 350;
const MOST_AROUND = 3;

export function refusal(reason: string): RecallAnswer {
  return { text: `${RECALL_OPENING} ${reason}`, results: [], notes: [], page: 1, pages: 1, failed: true };
}

/** One page of an entry, between excerpts of the `around` entries of its session on each side of it. */
export function readEntry(
  entries: SearchedEntry[],
  { id, page = 1, around = 0 }: RecallRequest & { id: string },
  { now, command, room }: Asking,
): RecallAnswer {
  const index = entries.findIndex((entry) => entry.id === id);
  const entry = entries[index] as SearchedEntry;
  const reach = Math.min(around, MOST_AROUND);
  const free = Math.min(room, ANSWER_CHARACTERS) - OWN_WORDS;
  const pages = pagesOf(entry, index + 1, PAGE_CHARACTERS / (reach > 0 ? 2 : 1));
  const shown = pages[page - 1];
  if (!shown) return refusal(`the last page of ${id} is page ${pages.length}.`);

  const session = entries.filter((each) => each.session === entry.session);
  const place = session.indexOf(entry);
  const nearby = session.slice(Math.max(0, place - reach), place + reach + 1);
  const share = Math.floor((free - renderQuotation(shown, now).length) / Math.max(1, nearby.length - 1));
  const results = nearby.map((each) => {
    if (each === entry) return shown;
    const start = (length: number) => excerpt(each, entries.indexOf(each) + 1, length, 80);
    return start(endOfPart(each.text, 0, Math.max(1, share - renderQuotation(start(0), now).length)));
  });

  const again = `${command} --id ${id}${reach > 0 ? ` --around ${reach}` : ""}`;
  const opening = `${RECALL_OPENING} entry ${id}${pages.length > 1 ? `, page ${page} of ${pages.length}` : ""}. ${PAST_NOTICE}`;
  const notes =
    page < pages.length
      ? [`For the next page, ${again} --page ${page + 1}`, `To search inside it, ${command} --id ${id} WORDS`]
      : reach === 0
        ? [`For what came before and after, ${again} --around 2`]
        : [];
  const text = [opening, ...results.map((each) => renderQuotation(each, now)), ...notes].join("\n\n");
  return { text, results, notes, page, pages: pages.length };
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
