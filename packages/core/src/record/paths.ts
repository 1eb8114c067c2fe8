import type { JournalEntry } from "../journal/line.ts";
import { filesWrittenBy } from "../journal/shell.ts";
import { escapeRegExp } from "../text.ts";

/** Stands for the folder that most paths begin with. */
export const ROOT = "[root]";
/** A shorter folder is not worth naming apart. */
const LEAST_ROOT = 12;

const PATH = /(?<![\w.:/-])(?:\/[\w.-]+){3,}/g;

/** Writes paths without the folder that they share. */
export interface Paths {
  root: string | undefined;
  /** One path, as briefly as is safe. */
  relative(path: string): string;
  /** A text with `ROOT` for each mention of the root. */
  shorten(text: string): string;
}

/** The root is the working folder, unless the work was done elsewhere, as in a transcript from another machine. */
export function pathsOf(entries: JournalEntry[], folder: string | undefined): Paths {
  const texts = entries.map(({ kind, command = "", text }) => (kind === "edit" ? text : command));
  const isThere = folder && texts.some((text) => text.includes(folder));
  const root = isThere ? folder : commonFolder(texts.flatMap((text) => text.match(PATH) ?? []));
  if (!root || root.length < LEAST_ROOT)
    return { root: undefined, relative: (path) => path, shorten: (text) => text };
  const escaped = escapeRegExp(root);
  const [start, anywhere] = [RegExp(`^${escaped}[\\\\/]`), RegExp(`(?<![\\w.-])${escaped}(?![\\w.-])`, "g")];
  const shorten = (text: string) => text.replace(anywhere, ROOT);
  // A path that is relative to any other folder would be taken for one in the working folder.
  return { root, shorten, relative: root === folder ? (path) => path.replace(start, "") : shorten };
}

/** The folder that takes the most characters in all. */
function commonFolder(paths: string[]): string | undefined {
  const counts = new Map<string, number>();
  for (const path of paths)
    for (const { index } of path.matchAll(/\//g))
      counts.set(path.slice(0, index), (counts.get(path.slice(0, index)) ?? 0) + 1);
  const saving = ([folder, count]: [string, number]) => (folder.length - ROOT.length) * count;
  return [...counts]
    .filter(([, count]) => count > 2)
    .sort((one, other) => saving(other) - saving(one))[0]?.[0];
}

/** The files that tools edited or shell commands wrote, latest first. */
export function editedFiles(entries: JournalEntry[]): string[] {
  const paths = entries.flatMap(({ kind, text, command = "", tool, refused }) =>
    kind === "edit" ? text : kind === "command" && !tool && !refused ? filesWrittenBy(command) : [],
  );
  const all = [...new Set(paths.reverse())];
  // A command names a file from its own folder, and a tool by its whole path.
  const ends = new Set(
    all.flatMap((path) => Array.from(path.matchAll(/\//g), ({ index }) => path.slice(index + 1))),
  );
  return all.filter((path) => !path.includes("/") || !ends.has(path));
}
