import type { Activity } from "@context-guardian/core/internal";

/** Turns rows into activities. It may remember the rows that it has been given, so it serves one pass only. */
export type RowReader = (row: unknown) => Activity[];

/** A file that holds an earlier part of a conversation, up to byte `end`. */
export interface EarlierPart {
  path: string;
  end: number;
}

/** How one host's transcript is read. */
export interface TranscriptFormat {
  /** The host's name, for the user. */
  name: string;
  /** Reads all that happened, from earlier rows to later ones. */
  forwards(path: string): RowReader;
  /** Reads from the last row back. It runs at every step, and need report only what measuring a context takes. */
  backwards(): RowReader;
  /** Whether a huge row that starts like this could hold a response. The others are results, and are not read. */
  mayBeResponse(start: string): boolean;
  /** For a host that can go on with a conversation in a new file: the files before this one, oldest first. */
  earlierParts?(path: string): EarlierPart[];
}
