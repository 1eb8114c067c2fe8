import { runningAgents } from "../journal/head.ts";
import type { JournalEntry } from "../journal/line.ts";
import { commitsMadeBy } from "../journal/shell.ts";
import { CARRIED, openTodos } from "../journal/summary.ts";
import { formatAge, formatCount, plural } from "../text.ts";
import type { Block } from "./fit.ts";
import { hanging, inline } from "./labels.ts";
import { editedFiles, type Paths } from "./paths.ts";
import type { WorkRecord } from "./work.ts";

/** As git reports a commit that it has made: `[main 1a2b3c4] Add the cart`. */
const COMMIT = /^\[[^\]\n]{1,200} [0-9a-f]{7,40}\] .+/gm;
const MAKES_COMMIT = /\bgit\b.*\b(?:commit|cherry-pick|revert)\b/;
const PULL_REQUEST = /https?:\/\/\S{1,200}\/(?:pull|merge_requests|pull-requests|issues)\/\d+/g;
const OPENS_PULL_REQUEST = /\b(?:gh|glab) +(?:pr|mr|issue) +create\b|^\S*create_(?:pull|merge)_request/;
const MAX_LINE = 500;

/** What is true now, and what the work produced. All of it comes from tools and files, none from the user. */
export function stateBlocks(record: WorkRecord, entries: JournalEntry[], paths: Paths): Block[] {
  const { head, workflowPosition, git, now } = record;
  const todos = openTodos(head).map(({ id, text, status }) => {
    const carried = id.startsWith(CARRIED) ? " when an earlier session ended; it may be done since" : "";
    return `${inline(text, 400)} (${status.replace("_", " ")}${carried})`;
  });
  const agents = runningAgents(head).map(
    ({ type, description, at }) =>
      inline(`${type}: ${description}`, 200) + (at ? `, started ${formatAge(now - at)} ago` : ""),
  );
  const unfinished = head.open.flatMap(({ agent, command, tool, input = "", edits, reads }) =>
    agent || reads ? [] : paths.shorten(command ?? `${tool} ${edits?.join(", ") ?? input}`),
  );
  const edited = [...new Set(editedFiles(entries).map(paths.relative))];
  const kept = (record.keptEdits ?? []).map(paths.relative).filter((path) => !edited.includes(path));
  const calls = entries.filter(({ kind, refused }) => kind === "command" && !refused);
  const opened = calls.flatMap(({ command = "", text }) =>
    OPENS_PULL_REQUEST.test(command) ? (text.match(PULL_REQUEST) ?? []) : [],
  );
  const workflow =
    head.workflow && workflowPosition ? [head.workflow.path, ...workflowPosition.split("\n")] : [];
  const where = head.cwd ? ` in ${head.cwd}` : "";
  return [
    list("Workflow position, read from the project's file:", workflow, 2),
    list("Open todos:", todos, 2),
    list("Calls that were started, with no result seen:", unfinished),
    list("Subagents that have not reported yet:", agents),
    list("Edited files, latest first (scripts may have changed others):", edited, 4),
    list("Edited in a turn that was taken back; the files still have the edits:", kept),
    list("Commits made, latest first:", [...new Set(calls.flatMap(commitsOf).reverse())]),
    list("Pull requests and issues opened:", [...new Set(opened.reverse())]),
    list(
      `Git today, as this record is written${pauseOf(entries, now)}:`,
      git ? [`On ${git.branch}${where}, ${plural(git.changed, "changed file")}`, ...git.changes] : [],
      0.5,
    ),
  ].flat();
}

/** `git commit -q` prints nothing, and a pipe may hide what it prints. */
function commitsOf({ command = "", text, failed }: JournalEntry): string[] {
  const printed = MAKES_COMMIT.test(command) ? text.match(COMMIT) : null;
  if (printed) return printed;
  const isMade = !failed && !/nothing (?:added )?to commit|no changes added|^(?:fatal|error):/m.test(text);
  return isMade ? commitsMadeBy(command).map((subject) => `[hash not printed] ${subject}`) : [];
}

/** Others may have changed the repository since the work stopped. */
function pauseOf(entries: JournalEntry[], now: number): string {
  const last = entries.findLast(({ at }) => at)?.at ?? now;
  return now - last > 30 * 60_000 ? `, ${formatAge(now - last)} after the work above` : "";
}

/** A list that loses its last lines when room is short. */
function list(label: string, lines: string[], weight = 1): Block[] {
  const show = (length: number) => {
    let text = label;
    for (const [i, line] of lines.entries()) {
      const isFull = i > 0 && text.length - label.length + line.length > length;
      if (isFull) return hanging(`${text}\n[… ${formatCount(lines.length - i)} more]`);
      // The spaces that begin a line of `git status` have a meaning.
      text += `\n${/^ */.exec(line)?.[0]}${inline(line, MAX_LINE)}`;
    }
    return hanging(text);
  };
  return lines.length ? [{ tier: "state", weight, show }] : [];
}
