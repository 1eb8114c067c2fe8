import type { JournalEntry, Line } from "../journal/line.ts";
import { openTodos } from "../journal/summary.ts";
import { callBlock, editsBlock, isFileSearch } from "./calls.ts";
import type { Block } from "./fit.ts";
import { openQuestion, workInHand } from "./in-hand.ts";
import type { Paths } from "./paths.ts";
import {
  answerBlock,
  documentBlock,
  handoffBlock,
  openQuestionBlock,
  promptBlock,
  remarkBlock,
} from "./speech.ts";
import type { WorkRecord } from "./work.ts";

const INTERRUPTED = "(The user interrupted the agent here.)";
/** The work in hand has this share of any room that it must compete for. */
const IN_HAND_WEIGHT = 16;

/**
 * What was said and done, in order of time.
 * @param showsIds Whether every entry shows its id. Otherwise only prompts and the handoff do, and what is cut.
 */
export function conversationBlocks(
  record: WorkRecord,
  given: JournalEntry[],
  paths: Paths,
  showsIds: boolean,
): Block[] {
  const entries = given.filter((entry) => isShown(entry, record));
  const question = openQuestion(entries);
  const inHand = workInHand(entries, openTodos(record.head).length > 0).add(question);
  const interrupted = interruptedAfter(entries, record.lines);
  const task = entries.find(({ kind }) => kind === "prompt");
  const lastWords = entries.findLastIndex(({ kind }) => kind === "reply");
  const lastPrompt = entries.findLastIndex(({ kind }) => kind === "prompt");
  const lastRuns = new Map(entries.map((entry) => [entry.command, entry]));

  const blockOf = (entry: JournalEntry, i: number): Block | undefined => {
    const [previous, next] = [entries[i - 1], entries[i + 1]];
    switch (entry.kind) {
      case "prompt":
        return promptBlock(entry, previous, entry === task);
      case "reply": {
        if (entry === question) return openQuestionBlock(entry, showsIds);
        const endsTurn = i === lastWords || next?.kind === "prompt" || next?.via === "shell";
        return endsTurn ? answerBlock(entry, next, showsIds) : remarkBlock(entry, showsIds);
      }
      case "report":
        return remarkBlock({ ...entry, text: paths.shorten(entry.text) }, showsIds);
      case "handoff":
        return handoffBlock(entry, next, record);
      case "command":
        return callBlock(entry, lastRuns.get(entry.command) !== entry, paths, showsIds);
      case "edit":
        return previous?.kind === "edit" ? undefined : editsBlock(editsFrom(entries, i), paths);
      default:
        return documentBlock(entry, showsIds);
    }
  };

  return entries.flatMap((entry, i) => {
    const own = blockOf(entry, i);
    const blocks: Block[] = own ? [{ id: entry.id, ...own }] : [];
    if (interrupted.has(entry.id)) blocks.push({ tier: "call", weight: 2, show: () => INTERRUPTED });
    // Without its start, the agent might do again what it has just said or done.
    for (const block of blocks)
      block.isLandmark ||=
        i >= lastWords || (i > lastPrompt && (block.tier === "speech" || block.weight > 1));
    if (own && inHand.has(entry))
      Object.assign(blocks[0] as Block, { tier: "inHand", weight: IN_HAND_WEIGHT });
    return blocks;
  });
}

/** The edits that follow one another from this place. */
function editsFrom(entries: JournalEntry[], start: number): JournalEntry[] {
  let end = start;
  while (entries[end]?.kind === "edit") end++;
  return entries.slice(start, end);
}

function isShown(entry: JournalEntry, { handoff }: WorkRecord): boolean {
  // An agent that cannot write files gives its handoff as a reply.
  const isHandoffAgain = entry.kind === "reply" && entry.text.trim() === handoff?.text.trim();
  return entry.kind !== "pin" && !isFileSearch(entry) && !isHandoffAgain;
}

/** The ids of the entries after which the user stopped the agent. */
function interruptedAfter(entries: JournalEntry[], lines: Line[]): Set<string | undefined> {
  const [shown, ids] = [new Set(entries.map(({ id }) => id)), new Set<string | undefined>()];
  let last: string | undefined;
  for (const { id, kind } of lines) {
    if (kind === "interrupt") ids.add(last);
    else if (shown.has(id)) last = id;
  }
  return ids;
}
