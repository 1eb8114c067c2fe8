import { escapeForPrompt, fenced } from "../record/frame.ts";
import { formatAge, oneLine, plural } from "../text.ts";
import { RECALL_OPENING } from "./own-output.ts";
import {
  describeAuthor,
  PAST_NOTICE,
  type Quotation,
  type RecallAnswer,
  type SearchedEntry,
} from "./quote.ts";
import { refusal } from "./read-entry.ts";

const LISTED = new Set(["prompt", "pin", "handoff", "plan"]);
const LINE_CHARACTERS = 110;
/** Leaves room in an answer for its own words, a last line and a heading. */
const PAGE_CHARACTERS = 5000;

interface Section {
  heading: string;
  quotations: Quotation[];
}

/** Each context, with a line for each of its prompts, pins, plans and handoffs. */
export function outline(entries: SearchedEntry[], page: number, now: number): RecallAnswer {
  if (entries.length === 0)
    return { text: `${RECALL_OPENING} nothing has been recorded yet.`, results: [], page: 1, pages: 1 };
  const pages = paginate(sectionsOf(entries, now));
  const sections = pages[page - 1];
  if (!sections) return refusal(`the last page of the outline is page ${pages.length}.`);
  const text = [
    `${RECALL_OPENING} outline${pages.length > 1 ? `, page ${page} of ${pages.length}` : ""}. ${PAST_NOTICE}`,
    ...sections.map(({ heading, quotations }) =>
      quotations.length > 0
        ? `${heading}\n${fenced(escapeForPrompt(quotations.map(lineOf).join("\n")))}`
        : heading,
    ),
    `To search, recall WORDS. To read an entry, recall --id ID.${page < pages.length ? ` For the next page, recall --page ${page + 1}` : ""}`,
  ].join("\n\n");
  return { text, results: sections.flatMap(({ quotations }) => quotations), page, pages: pages.length };
}

function sectionsOf(entries: SearchedEntry[], now: number): Section[] {
  const contexts = new Map<string, { at: number; size: number; quotations: Quotation[] }>();
  for (const [index, entry] of entries.entries()) {
    const name = entry.session
      ? `Session ${oneLine(entry.session, 80)}, context ${entry.context}`
      : `Context ${entry.context}`;
    const context = contexts.get(name) ?? { at: entry.at, size: 0, quotations: [] };
    contexts.set(name, context);
    context.size++;
    if (!LISTED.has(entry.kind)) continue;
    const text = oneLine(entry.text, LINE_CHARACTERS);
    context.quotations.push({ ...entry, position: index + 1, text, partial: text !== entry.text });
  }
  return [...contexts].map(([name, { at, size, quotations }]) => ({
    heading: `${name}: ${plural(size, "item")}${at > 0 ? `, from ${formatAge(now - at)} ago` : ""}`,
    quotations,
  }));
}

function lineOf(quotation: Quotation): string {
  return `${quotation.id} ${describeAuthor(quotation)}: ${quotation.text}`;
}

/** A context that runs over the end of a page gets its heading again on the next. */
function paginate(sections: Section[]): Section[][] {
  const pages: Section[][] = [];
  let used = Infinity;
  const open = (heading: string): Section => {
    if (used > PAGE_CHARACTERS) {
      pages.push([]);
      used = 0;
    }
    const section = { heading, quotations: [] };
    pages.at(-1)?.push(section);
    used += heading.length + 12;
    return section;
  };
  for (const { heading, quotations } of sections) {
    let section = open(heading);
    for (const quotation of quotations) {
      if (used > PAGE_CHARACTERS) section = open(heading);
      section.quotations.push(quotation);
      used += lineOf(quotation).length + 1;
    }
  }
  return pages;
}
