import type { Checkpoint } from "../checkpoint/checkpoint.ts";
import { summarise } from "../checkpoint/summary.ts";
import type { JournalEntry } from "../journal/entry.ts";
import type { Line } from "../journal/line.ts";
import { type JournalPlace, readLines } from "../journal/pages.ts";
import { entriesIn, type RewoundEdit, replay } from "../journal/replay.ts";
import type { Save } from "../machine/snapshot.ts";

/** What a journal says of an agent's work. Its texts are masked. */
export interface Work {
  checkpoint: Checkpoint;
  entries: JournalEntry[];
  /** The latest that has not been taken back. */
  handoff: JournalEntry | undefined;
  /** The lines that stand. */
  lines: Line[];
  rewoundEdits: RewoundEdit[];
}

export interface GitState {
  branch: string;
  changed: number;
  /** The first of the changes, as `git status --porcelain` prints them. */
  changes: string[];
}

/** All that a record is written from. */
export interface WorkRecord extends Work {
  /** Where the session started. */
  folder?: string;
  /** The passage of the handoff that says what to do next. It is the last of the handoff to be cut. */
  nextAction?: string;
  /** Git and the workflow file are looked at when the record is written, so that they are never out of date. */
  git?: GitState;
  workflowPosition?: string;
  /** The paths among `rewoundEdits` whose files still have the edit. */
  keptEdits?: string[];
  /** The last save, and how the context stood when it ended, to tell how much work came after the handoff. */
  ended?: { lastSave: Save | null; resets: number; tokens: number };
  now: number;
}

export async function readWork(place: JournalPlace, checkpoint: Checkpoint): Promise<Work> {
  const { lines, rewoundEdits } = replay(await readLines(place, checkpoint));
  const entries = entriesIn(lines);
  return {
    // The stored summary misses a rewind that goes further back than the turns that it remembers.
    checkpoint: { ...checkpoint, ...summarise(lines) },
    entries,
    handoff: entries.findLast(({ kind }) => kind === "handoff"),
    lines,
    rewoundEdits,
  };
}

/** Whether nothing has been asked or done since the handoff, so that its next action is still the next. */
export function isHandoffCurrent({ entries, handoff }: Work): boolean {
  return !!handoff && entries.findLast(({ kind }) => kind !== "reply")?.id === handoff.id;
}
