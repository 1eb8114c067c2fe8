import type { JournalEntry } from "../journal/entry.ts";
import { oneLine } from "../text.ts";
import type { Piece } from "./fit.ts";
import { ageOf, type WorkRecord } from "./work.ts";

/** As git reports a commit that it has made: `[main 1a2b3c4] Add the cart`. */
const COMMIT = /^\[[^\]\n]{1,200} [0-9a-f]{7,40}\] .+/gm;
const MAKES_COMMIT = /\bgit\b.*\b(?:commit|cherry-pick|revert)\b/;
const PULL_REQUEST = /https?:\/\/\S{1,200}\/(?:pull|merge_requests|pull-requests|issues)\/\d+/g;
const OPENS_PULL_REQUEST = /\b(?:gh|glab) +(?:pr|mr|issue) +create\b|^\S*create_(?:pull|merge)_request/;

/** What the work produced, in lists of one line for each, latest first. */
export function referencePieces(record: WorkRecord): Piece[] {
  const latestFirst = record.entries.toReversed();
  const printed = (by: RegExp, pattern: RegExp) =>
    latestFirst.flatMap(({ kind, command = "", text }) =>
      kind === "command" && by.test(command)
        ? (text.match(pattern) ?? []).reverse().map((found) => oneLine(found, 160))
        : [],
    );
  const listed = (kind: JournalEntry["kind"], describe: (entry: JournalEntry) => string) =>
    latestFirst
      .filter((entry) => entry.kind === kind && entry !== record.handoff)
      .map((entry) => `${entry.id}${ageOf(entry.at, record)}: ${oneLine(describe(entry), 100)}`);
  const lists: Array<[string, string[]]> = [
    ["Earlier handoffs:", listed("handoff", ({ text }) => text)],
    ["Pull requests and issues that were opened:", printed(OPENS_PULL_REQUEST, PULL_REQUEST)],
    ["Commits, latest first:", printed(MAKES_COMMIT, COMMIT)],
    ["Subagents' reports:", listed("report", ({ command = "" }) => command)],
  ];
  return lists.flatMap(([label, lines]) =>
    lines.length ? { label, text: [...new Set(lines)].join("\n") } : [],
  );
}

export function planPieces(record: WorkRecord): Piece[] {
  const plan = record.entries.findLast(({ kind }) => kind === "plan");
  if (!plan) return [];
  return [
    {
      id: plan.id,
      text: plan.text,
      label: `The agent's plan, which the user approved${ageOf(plan.at, record)} (${plan.id}):`,
    },
  ];
}
