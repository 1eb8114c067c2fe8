import { openTodos } from "../checkpoint/summary.ts";
import type { JournalEntry, Line } from "../journal/line.ts";
import { formatAge, formatCount, plural } from "../text.ts";
import { callBlock, isFileSearch } from "./calls.ts";
import { Excerpt } from "./excerpt.ts";
import type { Block } from "./fit.ts";
import { hanging, inline, labelOf } from "./labels.ts";
import type { Paths } from "./paths.ts";
import type { WorkRecord } from "./work.ts";

/** A prompt this short is never cut, and seldom makes sense without what was said before it. */
const SHORT_PROMPT = 240;
const BRIEF_PROMPT = 80;
/** A longer pause before a prompt is mentioned. */
const PAUSE = 2 * 60 * 60_000;
/** Sentences that only announce the next step or cheer it on. */
const NARRATION =
  /(?<=^|[.!] )(?:(?:now,? )?let(?: me|'s)|now (?:i'll|i need to|i have (?:a|all|enough|gathered)|add|update|run|fix)\b|good (?:question|catch|point)|perfect!|excellent!|great!)(?:[^\n.:!]|[.:!](?=\S)){0,160}(?:[.:!]|$|(?<=!)) ?/gim;
/** Narration is shown only where a text has room for this many more characters than it needs. */
const SPARE_FOR_NARRATION = 1000;
/** A plan with more prompts after it is taken to be done, unless todos are open. */
const PROMPTS_FOR_A_PLAN = 8;
const ENDS_WITH_QUESTION = /(?:[?؟](?=[\s*_)"”]|$)|？)(?:[^\n?]{0,120}|(?:\n+\s*(?:[-*]|\w[.)]) .*)+)\s*$/;
const UNANSWERED =
  "(Not yet answered. Unless the user's answer follows this record, do not act as if they had agreed.)";
const INTERRUPTED = "(The user interrupted the agent here.)";

/** Shares of the room for speech. */
const WEIGHTS = { inHand: 16, prompt: 4, answer: 2, remark: 1, message: 0.25, narration: 0.25 };

interface Options {
  paths: Paths;
  /** Whether every entry shows its id. Otherwise only prompts and the handoff do, and what is cut. */
  showsIds: boolean;
}

/** What was said and done, in order of time. */
export function conversationBlocks(record: WorkRecord, given: JournalEntry[], options: Options): Block[] {
  const { paths, showsIds } = options;
  const entries = given.filter((entry) => isShown(entry, record));
  const inHand = workInHand(entries, openTodos(record.head).length > 0);
  const question = openQuestion(entries);
  const interrupted = interruptedAfter(entries, record.lines);
  const task = entries.find(({ kind }) => kind === "prompt");
  const lastWords = entries.findLastIndex(({ kind }) => kind === "reply");
  const lastRuns = new Map(entries.map((entry) => [entry.command, entry]));

  const blockOf = (entry: JournalEntry, i: number): Block | undefined => {
    const [previous, next] = [entries[i - 1], entries[i + 1]];
    const say = (notes: Array<string | false | undefined> = [], favoured?: Favoured, text = entry.text) =>
      speech(
        { ...entry, text },
        labelOf(
          entry,
          ...notes,
          (showsIds || entry.kind === "prompt" || entry.kind === "handoff") && entry.id,
        ),
        paths,
        favoured,
      );
    /** The agent's words in the middle of a turn, or a subagent's report. */
    const remark = (): Block => {
      const substance = entry.text.slice(0, 400).replace(NARRATION, "") + entry.text.slice(400);
      const [whole, brief] = [say(), say([], undefined, substance.trim())];
      if (!substance.trim()) return { tier: "call", weight: WEIGHTS.narration, id: undefined, show: whole };
      const show = (length: number) =>
        (length > entry.text.length + SPARE_FOR_NARRATION ? whole : brief)(length);
      return { tier: "speech", weight: WEIGHTS.remark, show };
    };
    switch (entry.kind) {
      case "prompt": {
        const pause =
          !!previous?.at && entry.at - previous.at > PAUSE && `${formatAge(entry.at - previous.at)} later`;
        const show = say([pause], isEnd);
        const isShort = entry.text.length <= SHORT_PROMPT;
        return {
          tier: "speech",
          isLandmark: true,
          weight: WEIGHTS.prompt * (isShort ? 4 : 1) * (entry === task ? 1 + entries.length / 100 : 1),
          show: (length) => `\n${show(isShort ? Infinity : length)}`,
        };
      }
      case "reply": {
        const isAnswered = next?.kind === "prompt" && next.text.length <= BRIEF_PROMPT;
        const endsTurn = !next || next.kind === "prompt" || next.via === "shell";
        const show = say([], isAnswered || entry === question ? isEnd : undefined);
        if (entry === question)
          return {
            tier: "speech",
            weight: WEIGHTS.answer,
            show: (length) => `${show(length)}\n${UNANSWERED}`,
          };
        if (endsTurn || i === lastWords)
          return { tier: "speech", isLandmark: isAnswered, weight: WEIGHTS.answer, show };
        return remark();
      }
      case "handoff": {
        if (entry.id !== record.handoff?.id)
          return { tier: "call", weight: 1, show: () => `saved a handoff, since replaced [… ${entry.id}]` };
        const show = say(handoffNotes(entry, record), (piece) => !!record.nextAction?.includes(piece.trim()));
        return {
          tier: "speech",
          weight: WEIGHTS.answer,
          show: (length) => `\n${show(length)}${next && next.kind !== "prompt" ? "\n" : ""}`,
        };
      }
      case "command": {
        const block = callBlock(entry, lastRuns.get(entry.command) !== entry, paths.shorten, showsIds);
        return { ...block, isLandmark: i > lastWords };
      }
      case "edit": {
        if (previous?.kind === "edit") return undefined;
        const files = new Set<string>();
        for (let at = i; entries[at]?.kind === "edit"; at++)
          files.add(inline(paths.relative(entries[at]?.text ?? ""), 300));
        const line = new Excerpt(`edited ${[...files].join(", ")}`, "prompt");
        return {
          tier: "call",
          isLandmark: i > lastWords,
          weight: 1,
          show: (length) => line.cut(length, entry.id),
        };
      }
      case "report":
        return remark();
      default: {
        const weight =
          entry.kind === "plan" ? WEIGHTS.prompt : entry.author === "peer" ? WEIGHTS.remark : WEIGHTS.message;
        return { tier: "speech", weight, show: say() };
      }
    }
  };

  return entries.flatMap((entry, i) => {
    const block = blockOf(entry, i);
    const isInHand = inHand.has(entry) || entry === question;
    const own = block && {
      id: entry.id,
      ...block,
      ...(isInHand && { tier: "inHand" as const, weight: WEIGHTS.inHand }),
    };
    const interrupt: Block | undefined = interrupted.has(entry.id)
      ? { tier: "call", isLandmark: i >= lastWords, weight: 2, show: () => INTERRUPTED }
      : undefined;
    return [own ?? [], interrupt ?? []].flat();
  });
}

export function pinBlocks(entries: JournalEntry[]): Block[] {
  const pins = entries.filter(({ kind }) => kind === "pin");
  return [
    ...pins.filter(({ author }) => author === "user"),
    ...pins.filter(({ author }) => author !== "user"),
  ].map((pin) => ({ id: pin.id, tier: "pin", weight: 1, show: speech(pin, labelOf(pin, pin.id)) }));
}

type Favoured = ConstructorParameters<typeof Excerpt>[2];

const isEnd: Favoured = (_, isLast) => isLast;

/** The user's words stay as they were typed, but for padding. */
function speech(entry: JournalEntry, label: string, paths?: Paths, favoured?: Favoured): Block["show"] {
  const { id, kind, text } = entry;
  const isTyped = kind === "prompt" || kind === "pin";
  let excerpt: Excerpt | undefined;
  return (length) => {
    excerpt ??= new Excerpt(
      kind === "report" ? (paths?.shorten(text) ?? text) : text,
      isTyped ? "prompt" : "prose",
      favoured,
    );
    return `${label} ${hanging(excerpt.cut(length, id))}`;
  };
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

/** The latest prompt, reply, handoff, plan and goal. A brief prompt such as "yes" brings the turn before it. */
function workInHand(entries: JournalEntry[], hasTodos: boolean): Set<JournalEntry | undefined> {
  const latest = (kind: JournalEntry["kind"], among = entries) =>
    among.findLast((entry) => entry.kind === kind && !entry.via);
  const prompt = latest("prompt");
  const before =
    prompt && prompt.text.length <= BRIEF_PROMPT ? entries.slice(0, entries.indexOf(prompt)) : [];
  const recentFrom = entries.filter(({ kind }) => kind === "prompt").at(-1 - PROMPTS_FOR_A_PLAN);
  return new Set([
    prompt,
    latest("reply"),
    latest("handoff"),
    latest("plan", recentFrom && !hasTodos ? entries.slice(entries.indexOf(recentFrom)) : entries),
    entries.findLast(({ via }) => via === "goal"),
    latest("prompt", before),
    latest("reply", before),
  ]);
}

/** A question that ends the agent's last words. Saving a handoff after it, and saying so, does not answer it. */
function openQuestion(entries: JournalEntry[]): JournalEntry | undefined {
  const since = entries.slice(
    entries.findLastIndex(
      ({ kind, via }) => kind === "prompt" || kind === "edit" || (kind === "command" && !via),
    ) + 1,
  );
  const saved = since.findIndex(({ kind }) => kind === "handoff");
  const replies = (some: JournalEntry[]) => some.filter(({ kind }) => kind === "reply");
  return [...replies(since).slice(-1), ...replies(since.slice(0, Math.max(0, saved))).slice(-2)].find(
    ({ text }) => ENDS_WITH_QUESTION.test(text.slice(-600)),
  );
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
