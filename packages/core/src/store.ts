/** What is kept for each context. */
export type Entry = "snapshot" | "handoff" | "checkpoint" | "view";

/** Where contexts are kept. Values are opaque text. */
export interface Store {
  read(context: string, entry: Entry): Promise<string | undefined>;
  /** Writes `next` only if the entry still holds `expected`, atomically. Says whether it did. */
  swap(context: string, entry: Entry, expected: string | undefined, next: string): Promise<boolean>;
  /** Forgets every entry of the context. */
  remove(context: string): Promise<void>;
  /** Optional: waits until an entry is safe from a loss of power. It is called for pins and withdrawals. */
  flush?(context: string, entry: Entry): Promise<void>;
}

/** The context under which a full page of another context's journal is stored, as its `checkpoint`. */
export function pageKey(context: string, page: number): string {
  return `${context}.journal-${page}`;
}

/** Reads a `pageKey`. Our own stores keep a page with its context, so that they expire and are removed together. */
export function pageOf(key: string): { context: string; name: string } | undefined {
  const [, context, name] = /^(.*)\.(journal-\d+)$/s.exec(key) ?? [];
  return context === undefined || !name ? undefined : { context, name };
}

/** A store that lasts as long as the process. */
export function memoryStore(): Store {
  const contexts = new Map<string, Map<string, string>>();
  const locate = (context: string, name: Entry) => pageOf(context) ?? { context, name };
  return {
    async read(key, entry) {
      const { context, name } = locate(key, entry);
      return contexts.get(context)?.get(name);
    },
    async swap(key, entry, expected, next) {
      const { context, name } = locate(key, entry);
      const entries = contexts.get(context) ?? new Map<string, string>();
      if (entries.get(name) !== expected) return false;
      contexts.set(context, entries.set(name, next));
      return true;
    },
    async remove(key) {
      const page = pageOf(key);
      if (page) contexts.get(page.context)?.delete(page.name);
      else contexts.delete(key);
    },
  };
}

/** One value that can be read, and replaced by compare-and-set. */
export interface Cell {
  read(): Promise<string | undefined>;
  swap(expected: string | undefined, next: string): Promise<boolean>;
  /** Has this process's writers go one after another. Racing, each of a thousand would try a thousand times. */
  inTurn?(work: () => Promise<void>): Promise<void>;
}

export function cellOf(store: Store, context: string, entry: Entry): Cell {
  return {
    read: () => store.read(context, entry),
    swap: (expected, next) => store.swap(context, entry, expected, next),
    inTurn: (work) => inTurn(store, `${entry} ${context}`, work),
  };
}

const queues = new WeakMap<Store, Map<string, Promise<unknown>>>();

function inTurn(store: Store, name: string, work: () => Promise<void>): Promise<void> {
  const queue = queues.get(store) ?? new Map<string, Promise<unknown>>();
  const done = queue.get(name)?.then(work) ?? work();
  const leave = () => queue.get(name) === last && queue.delete(name);
  const last: Promise<unknown> = done.then(leave, leave);
  queues.set(store, queue.set(name, last));
  return done;
}

/** A lost swap means that another writer won, so this many in a row means a broken store. */
const MAX_ATTEMPTS = 1000;

/** Reads, changes and writes a value, and tries again if another writer came first. An unchanged value is not written. */
export function update(
  cell: Cell,
  change: (current: string | undefined) => string | undefined | Promise<string | undefined>,
): Promise<void> {
  const work = async () => {
    for (let attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
      const current = await cell.read();
      const next = await change(current);
      if (next === undefined || next === current || (await cell.swap(current, next))) return;
    }
    throw new Error(`The store refused ${MAX_ATTEMPTS} writes in a row`);
  };
  return cell.inTurn?.(work) ?? work();
}

/** Reads from `store`, and keeps its own writes in memory. */
export function draftOf(store: Store): Store {
  const written = new Map<string, string>();
  return {
    read: async (context, entry) => written.get(`${entry} ${context}`) ?? store.read(context, entry),
    swap: async (context, entry, _, next) => !!written.set(`${entry} ${context}`, next),
    remove: async () => {},
  };
}
