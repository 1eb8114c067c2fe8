import { createHash } from "node:crypto";
import { rm } from "node:fs/promises";
import type { Store } from "@context-guardian/core";
import { pageOf } from "@context-guardian/core/internal";
import { nodeSystem } from "../runtime/node/system.ts";
import { join, resolve } from "../runtime/path.ts";
import { storeInFolder } from "./file.ts";

/** Keeps each conversation in a folder of its own under `folder`. Several processes may share it. */
export function fileStore(folder: string): Store {
  const root = resolve(folder);
  const store = storeInFolder(nodeSystem(), root);
  // An id is any text, so it cannot serve as a file name.
  const hashOf = (context: string) => createHash("sha256").update(context).digest("hex");
  const nameOf = (key: string) => {
    const page = pageOf(key);
    return page ? `${hashOf(page.context)}.${page.name}` : hashOf(key);
  };
  return {
    read: (context, entry) => store.read(nameOf(context), entry),
    swap: (context, entry, expected, next) => store.swap(nameOf(context), entry, expected, next),
    remove: (context) =>
      pageOf(context)
        ? store.remove(nameOf(context))
        : rm(join(root, nameOf(context)), { recursive: true, force: true }),
  };
}
