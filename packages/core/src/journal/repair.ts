import { gapLine, type Line } from "./line.ts";
import type { Page } from "./pages.ts";

/**
 * The lines of each damaged page, with what it lost put back. A gap stands for what the conversation does not have.
 * @param stored The lines that the journal has elsewhere: of earlier sessions, and after its last page.
 * @param read The lines that the conversation gives when it is read from its start.
 */
export function repairedPages(pages: Page[], stored: Elsewhere, read: Line[]): Map<number, Line[]> {
  const pageOf = new Map<string, number>();
  for (const [index, lines] of [stored.before, ...pages.map((page) => page.lines), stored.after].entries())
    for (const { id } of lines) if (!pageOf.has(id)) pageOf.set(id, index - 1);

  // A run of lines that are not stored belongs to a damaged page between those of its neighbours, if there is one.
  const found = pages.map((): Line[] => []);
  let [run, previous] = [[] as Line[], 0];
  const placeRun = (next: number) => {
    for (let page = Math.max(0, previous); page <= Math.min(next, pages.length - 1); page++) {
      const room = (pages[page]?.missing ?? 0) - (found[page]?.length ?? 0);
      const isLast = !pages.slice(page + 1, next + 1).some(({ missing }) => missing);
      if (pages[page]?.missing)
        found[page] = found[page]?.concat(run.splice(0, isLast ? Infinity : room)) ?? [];
    }
    [run, previous] = [[], next];
  };
  for (const line of read) {
    const page = pageOf.get(line.id);
    if (page === undefined) run.push(line);
    else if (run.length) placeRun(page);
    else previous = page;
  }
  placeRun(pages.length);

  const order = new Map(read.map(({ id }, index) => [id, index]));
  const repaired = new Map<number, Line[]>();
  for (const [index, { lines, missing }] of pages.entries()) {
    if (!missing) continue;
    const added = found[index] ?? [];
    const lost = missing > added.length ? [gapLine("damage", missing - added.length)] : [];
    repaired.set(index + 1, [...lost, ...inOrder(lines, added, order)]);
  }
  return repaired;
}

interface Elsewhere {
  before: Line[];
  after: Line[];
}

/** Merges two lists that are each in order. A line that the conversation does not have stays after its neighbour. */
function inOrder(kept: Line[], added: Line[], order: Map<string, number>): Line[] {
  let last = -1;
  const placed = [...kept, ...added].map((line) => {
    last = order.get(line.id) ?? last;
    return { line, place: last };
  });
  return placed.sort((one, other) => one.place - other.place).map(({ line }) => line);
}
