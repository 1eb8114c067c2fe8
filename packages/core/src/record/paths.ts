import { filesWrittenBy } from "../checkpoint/shell.ts";
import type { JournalEntry } from "../journal/line.ts";

/** Stands for the folder that most paths begin with. */
export const ROOT = "[root]";
/** A shorter folder is not worth naming apart. */
const LEAST_ROOT = 12;

/** Writes paths without the folder that they share. */
export interface Paths {
  root: string | undefined;
  /** One path, from the root. */
  relative(path: string): string;
  /** A text with `ROOT` for each mention of the root. */
  shorten(text: string): string;
}

/** The root is the working folder, unless the work was done elsewhere, as in a transcript from another machine. */
export function pathsOf(entries: JournalEntry[], folder: string | undefined): Paths {
  const edited = [...new Set(entries.flatMap(({ kind, text }) => (kind === "edit" ? text : [])))];
  const isMentioned = (root: string) =>
    entries.some(({ kind, command = "", text }) => (kind === "edit" ? text : command).includes(root));
  const root = folder && isMentioned(folder) ? folder : commonFolder(edited);
  if (!root || root.length < LEAST_ROOT)
    return { root: undefined, relative: (path) => path, shorten: (text) => text };
  const escaped = root.replace(/[^\w/]/g, "\\$&");
  const [start, anywhere] = [RegExp(`^${escaped}[\\\\/]`), RegExp(`(?<![\\w.-])${escaped}(?![\\w.-])`, "g")];
  return {
    root,
    relative: (path) => path.replace(start, ""),
    shorten: (text) => text.replace(anywhere, ROOT),
  };
}

/** The deepest folder that holds nearly all of the files. */
function commonFolder(paths: string[]): string | undefined {
  const counts = new Map<string, number>();
  for (const path of paths)
    for (const { index } of path.matchAll(/[\\/]/g))
      counts.set(path.slice(0, index), (counts.get(path.slice(0, index)) ?? 0) + 1);
  return [...counts].findLast(([, count]) => count > 2 && count >= paths.length * 0.75)?.[0];
}

/** The files that tools edited or shell commands wrote, latest first. */
export function editedFiles(entries: JournalEntry[]): string[] {
  const paths = entries.flatMap(({ kind, text, command = "", tool, refused }) =>
    kind === "edit" ? text : kind === "command" && !tool && !refused ? filesWrittenBy(command) : [],
  );
  return [...new Set(paths.reverse())];
}
