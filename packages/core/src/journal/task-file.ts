// The file by which a task moves to another machine. Whoever imports one cannot know who wrote it.

import * as z from "zod/mini";
import { CorruptError, parseStored } from "../stored.ts";
import { escapeRegExp } from "../text.ts";
import type { Contents } from "./contents.ts";
import { scrubLine } from "./forget.ts";
import { idOf, isEntry, type Line, lineSchema } from "./line.ts";

/** In bytes. */
export const MAX_TASK_FILE: number = 64 * 1024 * 1024;
/** In characters. Pins are never cut, so more would push the task itself out of a record. */
const MAX_PINS = 20_000;

function taskSchema() {
  return z.object({
    format: z.literal("context-guardian task"),
    version: z.literal(1),
    /** Where the repository stood at the export. */
    git: z.nullable(z.object({ branch: z.string(), commit: z.string().check(z.regex(/^[0-9a-f]{40,64}$/)) })),
    lines: z.array(lineSchema()),
  });
}

export type TaskFile = z.infer<ReturnType<typeof taskSchema>>;

/** What stands in a journal, with the paths of the `worktrees` that it was made in replaced by ".". */
export async function taskFileOf(
  { lines, head }: Contents,
  worktrees: string[],
  git: TaskFile["git"],
): Promise<TaskFile> {
  const roots = worktrees.toSorted((one, other) => other.length - one.length).map(escapeRegExp);
  const root = new RegExp(`(?<![\\w./-])(?:file://)?(?:${roots.join("|")})(?![\\w-]|\\.\\w)`, "g");
  const todos: Line = {
    id: idOf("todos", JSON.stringify(head.todos)),
    at: 0,
    kind: "todos",
    todos: head.todos,
  };
  const kept = [
    ...lines.filter((line) => isEntry(line) || line.kind === "reset" || line.kind === "gap"),
    todos,
  ];
  const moved: Line[] = [];
  for (const { from, ...line } of kept) moved.push(await scrubLine(line, (text) => text.replace(root, ".")));
  return { format: "context-guardian task", version: 1, git, lines: moved.filter(staysInRepository) };
}

/** A record sends the agent to the files that were edited, so none may lead anywhere else. */
function staysInRepository(line: Line): boolean {
  return line.kind !== "edit" || !/^(?:[\\/~]|[a-z]:)|(?:^|[\\/])\.\.(?:[\\/]|$)/i.test(line.text);
}

/** Throws an error that says why, if the text is no task that can be imported. */
export function parseTaskFile(text: string): TaskFile {
  let file: TaskFile;
  try {
    file = parseStored(taskSchema(), text, "the file");
  } catch (error) {
    if (!(error instanceof CorruptError)) throw error;
    throw new Error(`This is no task that \`export\` wrote, or it is damaged: ${error.message}.`);
  }
  if (!file.lines.some(({ kind }) => kind === "prompt" || kind === "handoff"))
    throw new Error("It holds no prompt and no handoff, so there is nothing to go on with.");
  const pinned = file.lines.reduce((sum, line) => sum + (line.kind === "pin" ? line.text.length + 50 : 0), 0);
  if (pinned > MAX_PINS) throw new Error("Its pins are over the limit of 20,000 characters.");
  return file;
}

/** The lines to store for a task. None has the authority of this machine's user, or can take another back. */
export function importedLines(
  { lines }: TaskFile,
  resolvePath: (relative: string) => string,
  now: number,
): Line[] {
  return lines.filter(staysInRepository).flatMap(({ from, ...line }): Line | [] => {
    if (line.kind === "gap") return line;
    // Ids are shown outside of quotations.
    const id = /^[a-z][0-9a-z]{7}$/.test(line.id) ? line.id : idOf("message", line.id);
    const at = Math.max(0, Math.min(line.at, now));
    if (!isEntry(line)) return line.kind === "reset" || line.kind === "todos" ? { ...line, id, at } : [];
    const via = line.via === "dialog" || line.via === "shell" ? line.via : undefined;
    const speaksForUser =
      via || /^(?:prompt|pin|plan)$/.test(line.kind) || /^(?:user|launcher)$/.test(line.author);
    return {
      ...line,
      id,
      at,
      author: speaksForUser ? "imported" : line.author,
      text: line.kind === "edit" ? resolvePath(line.text) : line.text,
      via,
      attachments: undefined,
    };
  });
}
