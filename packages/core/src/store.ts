/** What is kept for each context. */
export type Entry = "snapshot" | "handoff" | "checkpoint" | "view";

/** Where contexts are kept. Values are opaque text. */
export interface Store {
  read(context: string, entry: Entry): Promise<string | undefined>;
  /** Writes `next` only if the entry still holds `expected`, as one atomic act. Says whether it did. */
  swap(context: string, entry: Entry, expected: string | undefined, next: string): Promise<boolean>;
  /** Forgets every entry of the context. */
  remove(context: string): Promise<void>;
}

/** A store that lasts as long as the process. */
export function memoryStore(): Store {
  const contexts = new Map<string, Partial<Record<Entry, string>>>();
  return {
    read: async (context, entry) => contexts.get(context)?.[entry],
    async swap(context, entry, expected, next) {
      const entries = contexts.get(context) ?? {};
      if (entries[entry] !== expected) return false;
      entries[entry] = next;
      contexts.set(context, entries);
      return true;
    },
    remove: async (context) => void contexts.delete(context),
  };
}

/** One value that can be read, and replaced by compare-and-set. */
export interface Cell {
  read(): Promise<string | undefined>;
  swap(expected: string | undefined, next: string): Promise<boolean>;
}

export function cellOf(store: Store, context: string, entry: Entry): Cell {
  return {
    read: () => store.read(context, entry),
    swap: (expected, next) => store.swap(context, entry, expected, next),
  };
}

/** A lost swap means that another writer won, so this many in a row means a broken store. */
const MAX_ATTEMPTS = 1000;

/** Applies `change` until it lands on the value that it saw. Returning that value writes nothing. */
export async function update(
  cell: Cell,
  change: (current: string | undefined) => string | undefined | Promise<string | undefined>,
): Promise<void> {
  for (let attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
    const current = await cell.read();
    const next = await change(current);
    if (next === undefined || next === current || (await cell.swap(current, next))) return;
  }
  throw new Error(`The store refused ${MAX_ATTEMPTS} writes in a row`);
}
