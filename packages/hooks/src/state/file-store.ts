import { rm } from "node:fs/promises";
import type { Store } from "@context-guardian/core";
import { pageOf, sha256Of } from "@context-guardian/core/internal";
import { join, resolve } from "../runtime/path.ts";
import { storeInFolder } from "./files.ts";
import { nodeSystem } from "./node-system.ts";

/** Keeps each conversation in a folder of its own under `folder`. Several processes may share it. */
export function fileStore(folder: string): Store {
  const root = resolve(folder);
  const store = storeInFolder(nodeSystem(), root);
  // An id is any text, so it cannot serve as a file name.
  const nameOf = (key: string) => {
    const page = pageOf(key);
    return page ? `${sha256Of(page.context)}.${page.name}` : sha256Of(key);
  };
  return {
    read: (context, entry) => store.read(nameOf(context), entry),
    swap: (context, entry, expected, next) => store.swap(nameOf(context), entry, expected, next),
    flush: async (context, entry) => store.flush?.(nameOf(context), entry),
    remove: (context) =>
      pageOf(context)
        ? store.remove(nameOf(context))
        : rm(join(root, nameOf(context)), { recursive: true, force: true }),
  };
}
