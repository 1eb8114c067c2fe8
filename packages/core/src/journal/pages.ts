import { type Cell, cellOf, pageKey, type Store, update } from "../store.ts";
import { emptyHead, type JournalHead, openHead, openLasting } from "./head.ts";
import { addToSizes, isOverLimit, withoutOldest } from "./limits.ts";
import { formatLines, type Line, parseLines } from "./line.ts";

// A store offers only compare-and-set on whole values. So new lines go into the head, and move to a page of
// their own when they fill one. Adding a line then costs the same however long the journal is.

/** How many characters fill a page. The last addition is not split, so a page may be much larger. */
export const PAGE = 8000;
/** The pages with lines count from 1. This one holds the second copy of the head's `lasting`. */
const LASTING_PAGE = 0;
/** With no head to count them, the pages are taken to end where this many in a row are missing. */
const MAX_MISSING = 3;

/** Where one agent's journal is stored. */
export interface Place {
  store: Store;
  key: string;
}

export interface Page {
  lines: Line[];
  /** How many lines it has lost, at least. */
  missing: number;
}

export function headCell({ store, key }: Place): Cell {
  return cellOf(store, key, "checkpoint");
}

export function pageCell({ store, key }: Place, page: number): Cell {
  return cellOf(store, pageKey(key, page), "checkpoint");
}

/** The text of each page, and of one more that a crash may have left. */
export function pageTexts(place: Place, { journal }: JournalHead): Promise<Array<string | undefined>> {
  return Promise.all([...journal.pages, 0].map((_, i) => pageCell(place, i + 1).read()));
}

export async function readPages(place: Place, head: JournalHead): Promise<Page[]> {
  const texts = await pageTexts(place, head);
  return head.journal.pages.map((given, i) => {
    const text = texts[i] ?? "";
    const lines = parseLines(text);
    const missing = given ? given - countOf(lines) : text.trim().split("\n").length - lines.length;
    return { lines, missing: Math.max(0, missing) };
  });
}

function countOf(lines: Line[]): number {
  return lines.reduce((sum, line) => sum + (line.kind === "gap" ? line.count : 1), 0);
}

/** What can be told of a lost head from the pages. Undefined if there are none. */
export async function rebuildHead(place: Place): Promise<JournalHead | undefined> {
  const head = emptyHead();
  const lasting = openLasting(await pageCell(place, LASTING_PAGE).read());
  const pages = await countPages(place);
  if (!lasting && !pages) return undefined;
  head.lasting = lasting ?? head.lasting;
  Object.assign(head.journal, { pages: new Array(pages).fill(0), newestAt: undefined, isOld: true });
  for (const { lines } of await readPages(place, head))
    for (const line of lines) addToSizes(head.journal.sizes, line);
  return { ...head, isStale: true };
}

async function countPages(place: Place): Promise<number> {
  let last = 0;
  for (let page = 1; page <= last + MAX_MISSING; page++)
    if ((await pageCell(place, page).read()) !== undefined) last = page;
  return last;
}

/** Brings the second copy of the head's `lasting` up to date, and sees that both reach the disk. */
export async function copyLasting(place: Place): Promise<void> {
  const { store, key } = place;
  await update(pageCell(place, LASTING_PAGE), async () =>
    JSON.stringify(openHead(await headCell(place).read()).lasting),
  );
  for (const each of [key, pageKey(key, LASTING_PAGE)]) await store.flush?.(each, "checkpoint");
}

export async function hasCopyOfLasting(place: Place, { lasting }: JournalHead): Promise<boolean> {
  const copy = await pageCell(place, LASTING_PAGE).read();
  return JSON.stringify(lasting) === (copy ?? JSON.stringify(emptyHead().lasting));
}

/**
 * Moves the head's lines to a new page. The page counts only once the head says so, so a crash in between loses
 * nothing, and the next writer writes the page again.
 */
export async function closePage(place: Place, { journal: { pages } }: JournalHead): Promise<void> {
  const [cell, page] = [headCell(place), pageCell(place, pages.length + 1)];
  await update(cell, async (stored) => {
    const { journal, ...head } = openHead(stored);
    if (journal.pages.length !== pages.length || !journal.latest) return undefined;
    // A slow writer must not put older lines over a page that another has closed.
    await update(page, async () => ((await cell.read()) === stored ? journal.latest : undefined));
    const gaps = journal.latest.includes('"kind":"gap"');
    const count = gaps ? countOf(parseLines(journal.latest)) : journal.latest.split("\n").length - 1;
    return JSON.stringify({ ...head, journal: { ...journal, pages: [...journal.pages, count], latest: "" } });
  });
}

/** Rewrites the pages whose text passes `test`, oldest first, and one more that a crash may have left. */
export async function rewritePages(
  place: Place,
  { journal }: JournalHead,
  test: (text: string) => boolean,
  change: (lines: Line[]) => Line[] | Promise<Line[]>,
): Promise<void> {
  for (let page = 1; page <= journal.pages.length + 1; page++) {
    await update(pageCell(place, page), async (text) =>
      text && test(text) ? formatLines(await change(parseLines(text))) : undefined,
    );
  }
}

/** Drops the oldest commands and replies of a journal that has outgrown its limits. */
export async function trimIfTooLarge(place: Place, head: JournalHead): Promise<void> {
  const { sizes } = head.journal;
  if (!isOverLimit(sizes)) return;
  const left = { ...sizes };
  await rewritePages(place, head, Boolean, (lines) => withoutOldest(lines, left));
  await update(headCell(place), (stored) => {
    const current = openHead(stored);
    // Of writers who trimmed at the same time, the first one's count stands.
    if (!isOverLimit(current.journal.sizes)) return undefined;
    for (const budget of ["commands", "replies"] as const)
      current.journal.sizes[budget] -= sizes[budget] - left[budget];
    return JSON.stringify(current);
  });
}

/** Removes every page, last first, so that an attempt that was cut short can be finished. */
export async function removePages(place: Place): Promise<void> {
  for (let page = await countPages(place); page >= LASTING_PAGE; page--)
    await place.store.remove(pageKey(place.key, page));
}
