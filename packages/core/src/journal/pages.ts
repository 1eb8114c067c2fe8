import { type Checkpoint, openCheckpoint } from "../checkpoint/checkpoint.ts";
import { type Cell, cellOf, pageKey, type Store, update } from "../store.ts";
import { isOverLimit, withoutOldest } from "./limits.ts";
import { formatLines, type Line, parseLines } from "./line.ts";

// A store offers only compare-and-set on whole values. So new lines go into the checkpoint, and move to a page
// of their own when they fill one. Adding a line then costs the same however long the journal is.

/** How many characters fill a page. The last addition is not split, so a page may be much larger. */
export const PAGE = 8000;

/** Where one agent's journal is stored. */
export interface JournalPlace {
  store: Store;
  key: string;
}

export function checkpointCell({ store, key }: JournalPlace): Cell {
  return cellOf(store, key, "checkpoint");
}

function pageCell({ store, key }: JournalPlace, page: number): Cell {
  return cellOf(store, pageKey(key, page), "checkpoint");
}

/** All lines up to `checkpoint`, which need not have been stored. */
export async function readLines(place: JournalPlace, { journal }: Checkpoint): Promise<Line[]> {
  const pages = await Promise.all(
    Array.from({ length: journal.pages }, (_, i) => pageCell(place, i + 1).read()),
  );
  return [...pages, journal.latest].flatMap((page) => parseLines(page ?? ""));
}

/** How many pages there are, for when the checkpoint that counted them is damaged. */
export async function countPages(place: JournalPlace): Promise<number> {
  let pages = 0;
  while ((await pageCell(place, pages + 1).read()) !== undefined) pages++;
  return pages;
}

/**
 * Moves the checkpoint's lines to a new page. The page counts only once the checkpoint says so,
 * so a crash in between loses nothing, and the next writer writes the page again.
 */
export async function closePage(place: JournalPlace, { journal }: Checkpoint): Promise<void> {
  if (!journal.latest) return;
  const [head, page] = [checkpointCell(place), pageCell(place, journal.pages + 1)];
  await update(head, async (stored) => {
    const current = openCheckpoint(stored);
    if (current.journal.pages !== journal.pages) return undefined;
    // A slow writer must not put older lines over a page that another has closed.
    await update(page, async () => ((await head.read()) === stored ? current.journal.latest : undefined));
    return JSON.stringify({
      ...current,
      journal: { ...current.journal, pages: journal.pages + 1, latest: "" },
    });
  });
}

/** Rewrites the stored pages, oldest first, and one more that a crash may have left. */
export async function rewritePages(
  place: JournalPlace,
  pages: number,
  change: (lines: Line[]) => Line[] | Promise<Line[]>,
): Promise<void> {
  for (let page = 1; page <= pages + 1; page++) {
    await update(pageCell(place, page), async (text) => text && formatLines(await change(parseLines(text))));
  }
}

/** Drops the oldest commands and replies of a journal that has outgrown its limits. */
export async function trimIfTooLarge(place: JournalPlace, { journal }: Checkpoint): Promise<void> {
  if (!isOverLimit(journal.sizes)) return;
  const left = { ...journal.sizes };
  await rewritePages(place, journal.pages, (lines) => withoutOldest(lines, left));
  await update(checkpointCell(place), (stored) => {
    const current = openCheckpoint(stored);
    // Of writers who trimmed at the same time, the first one's count stands.
    if (!isOverLimit(current.journal.sizes)) return undefined;
    for (const budget of ["commands", "replies"] as const)
      current.journal.sizes[budget] -= journal.sizes[budget] - left[budget];
    return JSON.stringify(current);
  });
}

/** Removes every page, last first, so that an attempt that was cut short can be finished. */
export async function removePages(place: JournalPlace): Promise<void> {
  for (let page = await countPages(place); page > 0; page--)
    await place.store.remove(pageKey(place.key, page));
}
