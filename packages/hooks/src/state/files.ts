import {
  type Cell,
  CorruptError,
  type Entry,
  pageOf,
  parseStored,
  type Store,
  update,
} from "@context-guardian/core/internal";
import type * as z from "zod/mini";
import { join } from "../runtime/path.ts";
import type { System } from "../runtime/system.ts";
import { statePath } from "./folder.ts";
import { uniqueToken, withLock } from "./lock.ts";

export const ENTRY_FILES: Record<Entry, string> = {
  snapshot: "snapshot.json",
  handoff: "saved.md",
  checkpoint: "checkpoint.json",
  view: "view.json",
};

/** A reader sees the old text or the new, never a part. */
export async function writeAtomically(system: System, path: string, text: string): Promise<void> {
  const draft = `${path}.${uniqueToken(system)}.tmp`;
  try {
    await system.create(draft, text);
    await system.rename(draft, path);
  } catch (error) {
    await system.remove(draft).catch(() => {});
    throw error;
  }
}

function fileCell(system: System, path: string): Cell {
  return {
    read: () => system.read(path),
    swap: (expected, next) =>
      withLock(system, path, async () => {
        if ((await system.read(path)) !== expected) return false;
        await writeAtomically(system, path, next);
        return true;
      }),
  };
}

/** The store of the hosts that keep state on disk. Keys come from `contextKey`. */
export function stateStore(system: System): Store {
  return storeInFolder(system, statePath(system, "sessions"));
}

/** Each context's key must be a safe path within `folder`. */
export function storeInFolder(system: System, folder: string): Store {
  const path = (context: string, entry: Entry) => {
    const page = pageOf(context);
    return page
      ? join(folder, page.context, `${page.name}.jsonl`)
      : join(folder, context, ENTRY_FILES[entry]);
  };
  return {
    read: (context, entry) => system.read(path(context, entry)),
    swap: (context, entry, expected, next) => fileCell(system, path(context, entry)).swap(expected, next),
    flush: async (context, entry) => system.flush?.(path(context, entry)),
    async remove(context) {
      if (pageOf(context)) return system.remove(path(context, "checkpoint"));
      const isStored = (name: string) =>
        Object.values(ENTRY_FILES).includes(name) || /^journal-\d+\.jsonl$/.test(name);
      for (const name of (await system.list(join(folder, context))).filter(isStored))
        await system.remove(join(folder, context, name));
    },
  };
}

/** A small versioned JSON file of ours. A corrupt one is logged and reads as absent; a newer one throws. */
export interface JsonFile<T> {
  read(): Promise<T | undefined>;
  /** Applies `change` atomically, and returns what the file then holds. */
  change<Next extends T | undefined>(change: (current: T | undefined) => Next): Promise<Next>;
}

export function jsonFile<T>(system: System, path: string, schema: () => z.ZodMiniType<T>): JsonFile<T> {
  const open = async (text: string | undefined) => {
    try {
      return text === undefined ? undefined : parseStored(schema(), text, path);
    } catch (error) {
      if (!(error instanceof CorruptError)) throw error;
      await system.log(error);
      return undefined;
    }
  };
  return {
    read: async () => open(await system.read(path)),
    async change(change) {
      let next!: ReturnType<typeof change>;
      await update(fileCell(system, path), async (text) => {
        next = change(await open(text));
        return JSON.stringify(next);
      });
      return next;
    },
  };
}

/** Something that is to be said or noted only once. */
export interface Mark {
  /** True for the one caller that sets it. An empty file is atomic among parallel hooks, and often fits on a full disk. */
  set(): Promise<boolean>;
  isSet(): Promise<boolean>;
}

export function markAt(system: System, path: string): Mark {
  return {
    set: () => system.create(path, ""),
    isSet: async () => !!(await system.stat(path).catch(() => undefined)),
  };
}
