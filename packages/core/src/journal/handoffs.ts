import type { Checkpoint } from "../checkpoint/checkpoint.ts";
import { openSnapshot } from "../dispatch.ts";
import { CorruptError } from "../stored.ts";
import { idOf, type Line } from "./line.ts";
import type { JournalPlace } from "./pages.ts";

/** The handoff that the machine accepted last. `at` is 0 if the snapshot no longer says when. */
export interface SavedHandoff {
  text: string;
  at: number;
  /** Of the text as it was saved. `forget` may have changed the text since. */
  digest: string;
}

export async function readSavedHandoff({ store, key }: JournalPlace): Promise<SavedHandoff | undefined> {
  // A save writes the text before the snapshot, so in this order a new time never comes with an old text.
  const snapshot = await store.read(key, "snapshot");
  const text = await store.read(key, "handoff");
  if (!text) return undefined;
  try {
    const { at = 0, digest = "" } = openSnapshot(snapshot).memory.lastSave ?? {};
    return { text, at, digest };
  } catch (error) {
    if (error instanceof CorruptError) return { text, at: 0, digest: "" };
    throw error;
  }
}

/** The line for a saved handoff, unless the journal has it already. The checkpoint notes that it now does. */
export function newHandoffLines({ journal }: Checkpoint, saved: SavedHandoff | undefined): Line[] {
  if (!saved || (!saved.at && journal.handoff)) return [];
  const id = idOf("handoff", `${saved.at} ${saved.digest}`);
  if (id === journal.handoff) return [];
  journal.handoff = id;
  return [{ id, at: saved.at, kind: "handoff", author: "agent", text: saved.text }];
}
