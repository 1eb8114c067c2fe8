import * as z from "zod/mini";
import { join } from "../runtime/path.ts";
import type { System } from "../runtime/system.ts";
import { jsonFile } from "../stores/file.ts";

// These hosts build each request anew from their stored messages, and ours are not among them. So we keep what we
// have said, and put it back in the same place every time. It then stays out of the summariser's input, ends with
// its context, and goes when the user takes back the message that it follows.

export const NOTES_FILE = "notes.json";

export interface Note {
  text: string;
  at: number;
  /** Set on a record: when its context started, at the earliest. */
  resetAt?: number;
  /** The key of the message that it follows, and when its context started. Absent until the next request. */
  place?: { after: string; start: number };
}

export interface Notes {
  version: 1;
  notes: Note[];
  /** Where the host cannot drop messages itself, every request leaves out those up to and including `after`. */
  rotations: Array<{ after: string; at: number }>;
}

const schema = (): z.ZodMiniType<Notes> =>
  z.object({
    version: z.literal(1),
    notes: z.array(
      z.object({
        text: z.string(),
        at: z.number(),
        resetAt: z.optional(z.number()),
        place: z.optional(z.object({ after: z.string(), start: z.number() })),
      }),
    ),
    rotations: z.array(z.object({ after: z.string(), at: z.number() })),
  });

export interface NotesFile {
  read(): Promise<Notes>;
  change(change: (notes: Notes) => Partial<Notes>): Promise<void>;
}

/**
 * One agent's notes. They are parsed again only when another process, such as `forget`, has changed them.
 * @param findDir The agent's folder, which moves if the state folder cannot be written.
 */
export function notesFile(system: System, findDir: () => Promise<string>): NotesFile {
  let known: Notes = { version: 1, notes: [], rotations: [] };
  let path = "";
  let stamp: string | undefined;
  let isSaved = true;

  const save = async () => {
    // On a disk that takes no writes, the notes still last for as long as this process does.
    const saved = await jsonFile(system, path, schema)
      .change(() => known)
      .catch(system.log);
    isSaved = !!saved;
  };
  const read = async () => {
    const previousPath = path;
    path = join(await findDir(), NOTES_FILE);
    if (path !== previousPath && !isSaved) await save();
    const current = JSON.stringify(await system.stat(path));
    if (current !== stamp) known = (await jsonFile(system, path, schema).read()) ?? known;
    stamp = current;
    return known;
  };
  return {
    read,
    async change(change) {
      const before = await read();
      known = { ...before, ...change(before) };
      await save();
    },
  };
}
