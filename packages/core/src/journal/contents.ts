import type { JournalHead } from "./head.ts";
import type { JournalEntry, Line } from "./line.ts";
import { entriesIn, type Replayed, replay } from "./replay.ts";
import { summarise } from "./summary.ts";

/** What a journal says of an agent's work. Its texts are masked. */
export interface Contents extends Replayed {
  head: JournalHead;
  entries: JournalEntry[];
  /** The latest that has not been taken back. */
  handoff: JournalEntry | undefined;
  /** A sentence for each reason why something may be missing. */
  gaps: string[];
}

export const GAPS = {
  limit: "The oldest commands and replies are gone, since the journal reached its size limit.",
  damage:
    "Part of the journal was damaged or removed, and the host's transcript does not have it: some entries may be missing.",
} as const;

export function contentsOf(head: JournalHead, stored: Line[]): Contents {
  const { lines, rewoundEdits } = replay(stored);
  const entries = entriesIn(lines);
  return {
    // The stored summary misses a rewind that goes further back than the turns that it remembers.
    head: { ...head, ...summarise(lines) },
    lines,
    rewoundEdits,
    entries,
    handoff: entries.findLast(({ kind }) => kind === "handoff"),
    gaps: [...new Set(stored.flatMap((line) => (line.kind === "gap" ? GAPS[line.cause] : [])))],
  };
}
