import type { JournalEntry } from "../journal/line.ts";
import { formatAge, formatCount, plural } from "../text.ts";
import { Excerpt, type Favoured } from "./excerpt.ts";
import type { Block } from "./fit.ts";
import { BRIEF_PROMPT } from "./in-hand.ts";
import { hanging, labelOf } from "./labels.ts";
import type { WorkRecord } from "./work.ts";

/** A prompt this short is never cut. */
const SHORT_PROMPT = 240;
/** A longer pause before a prompt is mentioned. */
const PAUSE = 2 * 60 * 60_000;
/** A sentence that only announces the next step, without a reason, or cheers it on. */
const NARRATION =
  /(?<=^|[.!] )(?:(?:good (?:question|catch|point)|perfect|excellent|great)[.!]|(?:(?:now,? )?let(?: me|'s)|now (?:i'll|i need to|i have (?:a|all|enough|gathered)|add|update|run|fix))\b(?:(?! (?:because|since|instead|but) )[^\n.:!]|[.:!](?=\S)){0,160}(?:[.:!](?!\S)|$)) ?/gim;
/** How far into a text narration is looked for. */
const OPENING = 400;
/** Narration is shown only where a text has room for this many more characters than it needs. */
const SPARE_FOR_NARRATION = 1000;
/** Of a handoff's next action, this much is kept before the rest. */
const MAX_NEXT_ACTION = 4000;

/** Shares of the room. */
const WEIGHTS = { shortPrompt: 16, prompt: 4, plan: 4, answer: 2, remark: 1, message: 0.25, narration: 0.25 };

const isEnd: Favoured = (_, isLast) => isLast;

/** The user's words stay as they were typed, but for padding. The id is shown where `showsId`, and at any cut. */
function quote(
  entry: JournalEntry,
  showsId: boolean,
  notes: string[] = [],
  favoured?: Favoured,
): Block["show"] {
  const { id, kind, text } = entry;
  const label = labelOf(entry, ...notes, showsId && id);
  let excerpt: Excerpt | undefined;
  return (length) => {
    excerpt ??= new Excerpt(text, kind === "prompt" || kind === "pin" ? "prompt" : "prose", favoured);
    return `${label} ${hanging(excerpt.cut(length, id))}`;
  };
}

export function pinBlocks(entries: JournalEntry[]): Block[] {
  const pins = entries.filter(({ kind }) => kind === "pin");
  return [
    ...pins.filter(({ author }) => author === "user"),
    ...pins.filter(({ author }) => author !== "user"),
  ].map((pin) => ({ id: pin.id, tier: "pin", weight: 1, show: quote(pin, true) }));
}

/** The first prompt is the task, so it does not give way with age. */
export function promptBlock(
  entry: JournalEntry,
  previous: JournalEntry | undefined,
  isFirst: boolean,
): Block {
  const pause = previous?.at ? entry.at - previous.at : 0;
  const show = quote(entry, true, pause > PAUSE ? [`${formatAge(pause)} later`] : [], isEnd);
  const isShort = entry.text.length <= SHORT_PROMPT;
  return {
    tier: "speech",
    isLandmark: true,
    isAgeless: isFirst,
    weight: isShort ? WEIGHTS.shortPrompt : WEIGHTS.prompt,
    show: (length) => `\n${show(isShort ? Infinity : length)}`,
  };
}

/** The words that end a turn. Their end is kept if a brief prompt responds to it. */
export function answerBlock(entry: JournalEntry, next: JournalEntry | undefined, showsId: boolean): Block {
  const isRespondedTo = next?.kind === "prompt" && next.text.length <= BRIEF_PROMPT;
  const show = quote(entry, showsId, [], isRespondedTo ? isEnd : undefined);
  return { tier: "speech", isLandmark: isRespondedTo, weight: WEIGHTS.answer, show };
}

export function openQuestionBlock(entry: JournalEntry, showsId: boolean): Block {
  const show = quote(entry, showsId, [], isEnd);
  const warning =
    "(Not yet answered. Unless the user's answer follows this record, do not act as if they had agreed.)";
  return { tier: "inHand", weight: WEIGHTS.answer, show: (length) => `${show(length)}\n${warning}` };
}

/** The agent's words in the middle of a turn, or another agent's report. */
export function remarkBlock(entry: JournalEntry, showsId: boolean): Block {
  const { text } = entry;
  const substance = (text.slice(0, OPENING).replace(NARRATION, "") + text.slice(OPENING)).trim();
  const [whole, brief] = [quote(entry, showsId), quote({ ...entry, text: substance }, showsId)];
  if (!substance) return { tier: "call", weight: WEIGHTS.narration, id: undefined, show: whole };
  const show = (length: number) => (length > text.length + SPARE_FOR_NARRATION ? whole : brief)(length);
  return { tier: "speech", weight: WEIGHTS.remark, show };
}

/** A plan, or a message in the user's role that the user did not type. */
export function documentBlock(entry: JournalEntry, showsId: boolean): Block {
  const weight =
    entry.kind === "plan" ? WEIGHTS.plan : entry.author === "peer" ? WEIGHTS.remark : WEIGHTS.message;
  return { tier: "speech", weight, show: quote(entry, showsId) };
}

export function handoffBlock(entry: JournalEntry, next: JournalEntry | undefined, record: WorkRecord): Block {
  if (entry.id !== record.handoff?.id)
    return { tier: "call", weight: 1, show: () => `saved a handoff, since replaced [… ${entry.id}]` };
  const nextAction = record.nextAction?.slice(0, MAX_NEXT_ACTION) ?? "";
  const show = quote(entry, true, handoffNotes(entry, record), (piece) => nextAction.includes(piece.trim()));
  // A prompt brings its own blank line.
  const gap = next && next.kind !== "prompt" ? "\n" : "";
  return { tier: "inHand", weight: WEIGHTS.answer, show: (length) => `\n${show(length)}${gap}` };
}

function handoffNotes({ at }: JournalEntry, { ended, now }: WorkRecord): string[] {
  const notes = [at ? `saved ${formatAge(now - at)} ago` : "saved at an unknown time"];
  const save = ended?.lastSave?.at === at ? ended.lastSave : undefined;
  if (!ended || !save) return notes;
  const tokensSince = Math.round((ended.tokens - save.tokens) / 1000) * 1000;
  if (save.resets < ended.resets)
    notes.push(`${plural(ended.resets - save.resets, "more context")} of work followed`);
  else if (save.beforeFall) notes.push("before the conversation was rewound or trimmed");
  else if (tokensSince > 0) notes.push(`about ${formatCount(tokensSince)} tokens of work followed`);
  return notes;
}
