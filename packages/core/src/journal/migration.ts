// Opens what earlier releases stored. Nothing else knows of their formats.
import * as z from "zod/mini";
import { formatLines, idOf, isEntry, type Line, parseLines, todoSchema } from "./line.ts";
import { CARRIED, summarise } from "./summary.ts";

/** A line that was made from format 1, which kept no ids. It gives way to a later one with the same time or text. */
type OldLine = Line & { migrated?: "time" | "text" };

/** A stored head of format 1 or 2 in the shape of `empty`, not yet checked. Its pages need no change. */
export function migrateHead(text: string, empty: { journal: object; lasting: object }): object | undefined {
  let stored: unknown;
  try {
    stored = JSON.parse(text);
  } catch {
    return undefined;
  }
  const old = secondFormat().safeParse(fromFirstFormat(stored) ?? stored).data;
  if (!old) return undefined;
  const { version, continues, journal, ...unchanged } = old;
  const { pages, forgotten, history, ...rest } = journal;
  const lines = parseLines(journal.latest);
  return {
    ...empty,
    ...unchanged,
    lastPrompt: history?.latest.at(-1) ?? unchanged.lastPrompt,
    journal: {
      ...empty.journal,
      ...rest,
      pages: new Array(pages).fill(0),
      latest: formatLines(lines.filter(({ kind }) => kind !== "pin")),
      newestAt: undefined,
      isOld: true,
    },
    lasting: {
      ...empty.lasting,
      pins: lines.filter(({ kind }) => kind === "pin"),
      withdrawn: forgotten,
      continues,
    },
  };
}

/** Format 2 kept pins among the lines, and a copy of each line of the sessions that it continued. */
function secondFormat() {
  const strings = z.array(z.string());
  return z.looseObject({
    version: z.literal(2),
    continues: strings,
    journal: z.looseObject({
      pages: z.int().check(z.gte(0), z.lte(1e6)),
      latest: z.string(),
      forgotten: strings,
      history: z.optional(z.object({ latest: strings })),
    }),
  });
}

/** Format 1 had no journal: it held the prompts, todos, edits and last failure themselves. */
function firstFormat() {
  const [number, string, boolean] = [z.number(), z.string(), z.boolean()];
  const strings = z.array(string);
  return z.object({
    version: z.literal(1),
    cursor: z.nullable(z.object({})),
    continues: strings,
    prompts: z.array(z.object({ at: number, text: string, cleared: z.optional(boolean) })),
    todos: z.array(todoSchema()),
    edited: z.array(z.object({ path: string, at: number })),
    failure: z.nullable(z.object({ at: number, command: string, output: string, passedSince: boolean })),
    tests: z.nullable(z.object({ at: number, passed: boolean })),
    agentEndedAt: z.optional(number),
    open: z.record(
      string,
      z.object({
        tool: string,
        command: z.optional(string),
        edits: z.optional(strings),
        reads: z.optional(strings),
        agent: z.optional(z.object({ type: string, description: string })),
      }),
    ),
    tools: z.record(string, z.object({ calls: number, tokens: number })),
    counts: z.array(z.object({ id: string, used: number })),
    workflow: z.nullable(z.object({ path: string })),
  });
}

/** The cursor is left behind, so that the transcript is read again for the replies, output and rewinds. */
function fromFirstFormat(value: unknown): object | undefined {
  const stored = firstFormat().safeParse(value).data;
  if (!stored) return undefined;
  const { cursor, prompts, todos, edited, failure, open, ...unchanged } = stored;
  const base = (kind: Parameters<typeof idOf>[0], at: number, source: unknown) => ({
    id: idOf(kind, JSON.stringify([at, source])),
    at,
    // The library had no cursor, and dated a prompt by when it was given.
    migrated: cursor && at ? ("time" as const) : ("text" as const),
  });
  const lines: OldLine[] = [
    ...prompts.map(
      ({ at, text, cleared }, i): Line => ({
        ...base("prompt", at, [text, i]),
        kind: "prompt",
        author: "user",
        text,
        cleared,
      }),
    ),
    ...edited.map(
      ({ at, path }): Line => ({ ...base("edit", at, path), kind: "edit", author: "agent", text: path }),
    ),
  ];
  const carried = todos.filter(({ id }) => id.startsWith(CARRIED));
  if (carried.length)
    lines.push({ ...base("todos", 0, carried), kind: "todos", todos: carried, from: "earlier" });
  if (todos.length > carried.length) lines.push({ ...base("todos", 0, todos), kind: "todos", todos });
  if (failure) {
    const { at, command, output, passedSince } = failure;
    const ran = { kind: "command", author: "tool", command } as const;
    lines.push({ ...base("command", at, command), ...ran, text: output, failed: true });
    if (passedSince) lines.push({ ...base("command", at, "passed"), ...ran, text: "" });
  }
  return {
    ...summarise(lines),
    ...unchanged,
    version: 2,
    journal: { pages: 0, latest: formatLines(lines), forgotten: [] },
    open: Object.entries(open).map(([id, call]) => ({ ...call, id, at: 0 })),
  };
}

/** Whether two lines are one entry: the first as format 1 kept it, say, and the second as it was read again. */
export function isSameEntry(one: OldLine, other: OldLine): boolean {
  if (one.id === other.id) return true;
  if (!(one.migrated || other.migrated) || one.id[0] !== other.id[0] || one.at !== other.at) return false;
  // A row that has been read again may be masked differently. But the library gave one time to many prompts.
  const wasReadAgain = !(one.migrated && other.migrated) && (one.migrated ?? other.migrated) === "time";
  return wasReadAgain || (isEntry(one) && isEntry(other) && one.text === other.text);
}

/** The prompts that the release with format 1 sent in the user's place. They had no marker yet. */
const OUR_OLD_PROMPT =
  /^\[context-guardian\] (?:Continue the task from the record|The context (?:was|could not be) |Your turn ended without|The last request failed because|This context is at |Context at .*still due|Handoff (?:due|saved\.))/;

/** One journal's lines as this release would have stored them, with any copies from earlier sessions first. */
export function withoutOldForms(stored: OldLine[]): Line[] {
  const lines = [...stored.filter(({ from }) => from), ...stored.filter(({ from }) => !from)];
  if (!lines.some(({ migrated }) => migrated)) return lines;
  const read = lines.filter(({ migrated }) => !migrated);
  const times = new Set(read.map(({ at }) => at));
  const texts = new Set(read.flatMap((line) => (line.kind === "prompt" ? line.text : [])));
  const isReplaced = (line: OldLine) =>
    line.migrated === "time" ? times.has(line.at) : !!line.migrated && isEntry(line) && texts.has(line.text);
  const hasTodosAgain =
    lines.some(isReplaced) && read.some(({ kind }) => kind === "todo" || kind === "todos");
  const typedAt = new Set(
    lines.flatMap(({ kind, migrated, at }) => (migrated && kind === "prompt" ? at : [])),
  );
  const isOutOfDate = (line: OldLine) =>
    (hasTodosAgain && line.migrated && !line.from && line.kind === "todos") ||
    (line.kind === "prompt" && !typedAt.has(line.at) && OUR_OLD_PROMPT.test(line.text));
  return lines.filter((line) => !isReplaced(line) && !isOutOfDate(line)).map(({ migrated, ...line }) => line);
}

/** Earlier releases took others' text for the user's. Each prompt gives way to what its row is now read as. */
export function withAuthorsOf(readAgain: Line[]): (line: Line) => Line {
  const byId = new Map(readAgain.map((line) => [line.id, line]));
  return (line) => {
    if (line.kind !== "prompt") return line;
    const now = byId.get(line.id) ?? byId.get(`m${line.id.slice(1)}`);
    return now && isEntry(now) ? { ...line, ...now } : line;
  };
}
