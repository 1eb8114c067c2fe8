import * as z from "zod/mini";
import { type Notes, notesSchema } from "../../../pipeline/notes/notes.ts";
import { join } from "../../../runtime/path.ts";
import type { System } from "../../../runtime/system.ts";
import { jsonFile } from "../../../state/files.ts";

const NOTES_FILE = "notes.json";

const schema = () => z.extend(notesSchema, { version: z.literal(1) });

export interface NotesFile {
  read(): Promise<Notes>;
  change(change: (notes: Notes) => Partial<Notes>): Promise<void>;
}

/**
 * One agent's notes. They are parsed again only when another process, such as `forget`, has changed them.
 * @param findDir The agent's folder, which moves if the state folder cannot be written.
 */
export function notesFile(system: System, findDir: () => Promise<string>): NotesFile {
  let known: Notes = { notes: [], rotations: [] };
  let path = "";
  let stamp: string | undefined;
  let isSaved = true;

  const save = async () => {
    // On a disk that takes no writes, the notes still last for as long as this process does.
    const saved = await jsonFile(system, path, schema)
      .change(() => ({ ...known, version: 1 as const }))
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
