import type { Contents } from "../journal/contents.ts";
import type { Save } from "../machine/snapshot.ts";

export interface GitState {
  branch: string;
  changed: number;
  /** The first of the changes, as `git status --porcelain` prints them. */
  changes: string[];
}

/** All that a record is written from. */
export interface WorkRecord extends Contents {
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

/** Whether nothing has been asked or done since the handoff, so that its next action is still the next. */
export function isHandoffCurrent({ entries, handoff }: Contents): boolean {
  return !!handoff && entries.findLast(({ kind }) => kind !== "reply")?.id === handoff.id;
}
