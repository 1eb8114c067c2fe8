/** One file may call the same gate QG-2, qg-2 and qg_2. Only the start counts, so that a huge id is cheap to compare. */
export function idKey(id: string): string {
  return id
    .slice(0, 200)
    .toLowerCase()
    .replace(/[\s_-]/g, "");
}

export function sameId(a: string | undefined, b: string | undefined): boolean {
  return a !== undefined && b !== undefined && idKey(a) === idKey(b);
}

export function byId<T extends { id: string }>(
  items: readonly T[],
): (id: string | undefined) => T | undefined {
  const index = new Map(items.map((item) => [idKey(item.id), item]));
  return (id) => (id === undefined ? undefined : index.get(idKey(id)));
}

/** The number in "3", "phase_3" or "eng-phase-3". */
export function phaseNumberIn(id: string): string | undefined {
  return /(?:^|phase[ ._-]?)0*(\d{1,6}(?:\.\d{1,6})?)(?!\w)/i.exec(id)?.[1];
}
