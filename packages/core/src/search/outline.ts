import { escapeForPrompt, fenced } from "../messages/frame.ts";
import { RECALL_OPENING } from "../messages/own-output.ts";
import { formatAge, oneLine, plural } from "../text.ts";
import {
  type Asking,
  describeAuthor,
  describeTask,
  PAGE_CHARACTERS,
  PAST_NOTICE,
  type Quotation,
  type RecallAnswer,
  type SearchedEntry,
} from "./quote.ts";
import { refusal } from "./read-entry.ts";
import { isOfKind, type RecallRequest } from "./request.ts";

const LISTED = new Set(["prompt", "pin", "handoff", "plan"]);
const LINE_CHARACTERS = 110;

interface Section {
  heading: string;
  quotations: Quotation[];
}

/** Each context, with a line for each of its prompts, pins, plans and handoffs, or for each entry of one kind. */
export function outline(
  entries: SearchedEntry[],
  request: RecallRequest,
  { now, command }: Asking,
): RecallAnswer {
  const { page = 1, kind, order, limit } = request;
  const pages = paginate(sectionsOf(entries, request, now));
  if (pages.length === 0) {
    const reason = kind ? `no entry is of the kind ${kind}.` : "nothing has been recorded yet.";
    return { text: `${RECALL_OPENING} ${reason}`, results: [], notes: [], page: 1, pages: 1 };
  }
  const sections = pages[page - 1];
  if (!sections) return refusal(`the last page of the outline is page ${pages.length}.`);
  const options = Object.entries({ kind, order, limit, page: page + 1 })
    .flatMap(([name, value]) => (value ? `--${name} ${value}` : []))
    .join(" ");
  const notes = [
    `To search, ${command} WORDS. To read an entry, ${command} --id ID.${page < pages.length ? ` For the next page, ${command} ${options}` : ""}`,
  ];
  const text = [
    `${RECALL_OPENING} outline${pages.length > 1 ? `, page ${page} of ${pages.length}` : ""}. ${PAST_NOTICE}`,
    ...sections.map(({ heading, quotations }) =>
      quotations.length > 0
        ? `${heading}\n${fenced(escapeForPrompt(quotations.map(lineOf).join("\n")))}`
        : heading,
    ),
    ...notes,
  ].join("\n\n");
  const results = sections.flatMap(({ quotations }) => quotations);
  return { text, results, notes, page, pages: pages.length };
}

function sectionsOf(entries: SearchedEntry[], { kind, order, limit }: RecallRequest, now: number): Section[] {
  const inOrder = order === "last" ? [...entries.entries()].reverse() : [...entries.entries()];
  const contexts = new Map<string, { at: number; size: number; quotations: Quotation[] }>();
  let left = limit ?? Infinity;
  for (const [index, entry] of inOrder) {
    const name = entry.task
      ? `In ${describeTask(entry.task)}, context ${entry.context}`
      : `Context ${entry.context}`;
    const context = contexts.get(name) ?? { at: entry.at, size: 0, quotations: [] };
    contexts.set(name, context);
    context.size++;
    context.at = Math.min(context.at, entry.at);
    if (!(kind ? isOfKind(entry, kind) : LISTED.has(entry.kind)) || left-- <= 0) continue;
    const text = oneLine(entry.text, LINE_CHARACTERS);
    const command = entry.command && oneLine(entry.command, LINE_CHARACTERS);
    const partial = text !== entry.text || command !== entry.command;
    context.quotations.push({ ...entry, position: index + 1, text, command, partial });
  }
  return [...contexts]
    .filter(([, { quotations }]) => quotations.length > 0 || !(kind || limit))
    .map(([name, { at, size, quotations }]) => ({
      heading: `${name}: ${plural(size, "item")}${at > 0 ? `, from ${formatAge(now - at)} ago` : ""}`,
      quotations,
    }));
}

function lineOf(quotation: Quotation): string {
  const { id, command, text, replacedBy } = quotation;
  return `${id} ${describeAuthor(quotation)}${replacedBy ? " (replaced)" : ""}: ${command ?? text}`;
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
