import type { Checkpoint } from "../checkpoint/checkpoint.ts";
import { summarise } from "../checkpoint/summary.ts";
import type { JournalEntry } from "../journal/entry.ts";
import { type JournalPlace, readLines } from "../journal/pages.ts";
import { entriesIn, type RewoundEdit, replay } from "../journal/replay.ts";
import type { Save } from "../machine/snapshot.ts";
import { formatAge } from "../text.ts";
import { type Failure, openFailure } from "./failure.ts";

/** What a journal says of an agent's work. Its texts are masked. */
export interface Work {
  checkpoint: Checkpoint;
  entries: JournalEntry[];
  /** The latest that has not been taken back. */
  handoff: JournalEntry | undefined;
  failure: Failure | undefined;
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
  /** The passage of the handoff that says what to do next. */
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
    failure: openFailure(lines, checkpoint.calls),
    rewoundEdits,
  };
}

/** ", 5 minutes ago", or nothing where the host gave no time. */
export function ageOf(at: number, { now }: WorkRecord): string {
  return at ? `, ${formatAge(now - at)} ago` : "";
}

/** Marks what happened after the handoff was saved, and so is missing from it. */
export function sinceHandoff(at: number, { handoff }: WorkRecord): string {
  return handoff?.at && at > handoff.at ? " (after the handoff)" : "";
}
