import type { JournalEntry } from "../journal/entry.ts";
import { oneLine } from "../text.ts";
import type { Piece } from "./fit.ts";
import { resumedBy } from "./frame.ts";
import { ageOf, sinceHandoff, type Work, type WorkRecord } from "./work.ts";

export interface Conversation {
  /** The three lists below, in order of time. */
  all: Piece[];
  prompts: Piece[];
  /** The agent's last reply in each turn. */
  endings: Piece[];
  /** Longer replies from the middle of a turn, which tend to hold what the agent found. */
  remarks: Piece[];
  /** The replies that prompts answer, first for the prompts that say least without them. */
  questions: Array<{ prompt: Piece; question: Piece }>;
}

/** How many characters from the end of a reply are shown for the question in it. */
export const QUESTION = 240;
/** A prompt this short seldom makes sense without what was said before it. */
const BRIEF_PROMPT = 40;
/** A shorter reply in the middle of a turn only announces the next step. */
const LEAST_REMARK = 200;
const OPENS_LIKE_A_REPLY =
  /^\W*(?:\d+\b|[a-d]\b[.):]|(?:yes|yeah|yep|no|nope|ok|okay|sure|option|both|neither|agreed?|go|do it|let's|sounds|the (?:first|second|third|last|former|latter))\b)/i;

/** How many signs there are that a prompt answers a reply. */
function signsOfAnswer({ text, via }: JournalEntry, reply: JournalEntry): number {
  const asks = /[?؟](?:[\s*_)"”]|$)|？/.test(reply.text.slice(-400));
  return via ? 0 : [asks, text.length <= BRIEF_PROMPT, OPENS_LIKE_A_REPLY.test(text)].filter(Boolean).length;
}

export function conversationOf(entries: JournalEntry[], record: WorkRecord): Conversation {
  const said = entries.filter(({ kind }) => kind === "prompt" || kind === "reply");
  const total = said.filter(({ kind }) => kind === "prompt").length;
  const [all, prompts, endings, remarks] = [[], [], [], []] as [Piece[], Piece[], Piece[], Piece[]];
  const questions: Array<{ prompt: Piece; question: Piece; signs: number }> = [];
  const add = (list: Piece[], piece: Piece) => {
    list.push(piece);
    all.push(piece);
    return piece;
  };

  for (const [i, entry] of said.entries()) {
    const [previous, next] = [said[i - 1], said[i + 1]];
    if (entry.kind === "prompt") {
      const question = previous?.kind === "reply" ? all.at(-1) : undefined;
      const signs = previous && question ? signsOfAnswer(entry, previous) : 0;
      const prompt = add(prompts, promptPiece(entry, `${prompts.length + 1} of ${total}`, record));
      if (question && signs)
        questions.push({ prompt, question: Object.assign(question, { leastEnd: QUESTION }), signs });
    } else if (next?.kind !== "reply") add(endings, replyPiece(entry, "The agent's last words in that turn"));
    else if (entry.text.length >= LEAST_REMARK)
      add(remarks, replyPiece(entry, "The agent, during that turn"));
  }
  return {
    all,
    prompts,
    endings,
    remarks,
    questions: questions.reverse().sort((one, other) => other.signs - one.signs),
  };
}

function replyPiece({ id, text }: JournalEntry, label: string): Piece {
  return { id, text, label: `${label} (${id}):`, shortLabel: `${id} agent:`, endShare: 0.25 };
}

function promptPiece(
  { id, at, text, author, via, attachments, cleared }: JournalEntry,
  position: string,
  record: WorkRecord,
): Piece {
  const who = author === "launcher" ? "the agent that launched you" : "the user";
  const source = resumedBy(text)
    ? "an earlier record, pasted in"
    : via === "goal"
      ? `a goal from ${who}`
      : `from ${who}`;
  const aside = cleared ? " (before a /clear, so perhaps another subject)" : sinceHandoff(at, record);
  const places = (attachments ?? []).slice(0, 5).map((place) => JSON.stringify(oneLine(place, 200)));
  const attached = places.length ? `, with ${places.join(", ")}` : "";
  const shortAge = ageOf(at, record)
    .replace("less than a minute", "0m")
    .replace(/ ([mhd])\w+ ago/, "$1 ago");
  const isPlain = source === "from the user" && !attached;
  return {
    id,
    text,
    label: `Prompt ${position}, ${source}${ageOf(at, record)}${aside}${attached} (${id}):`,
    shortLabel: isPlain ? `${id} user${shortAge}${aside}:` : undefined,
    endShare: 0.3,
  };
}

export function pinPieces({ entries }: Work): Piece[] {
  const pins = entries.filter(({ kind }) => kind === "pin");
  const by = (isUsers: boolean, label: string) =>
    pins
      .filter(({ author }) => (author === "user") === isUsers)
      .map(({ id, text }) => ({ id, text, label: `${label} (${id}):` }));
  return [...by(true, "Pinned by the user"), ...by(false, "Pinned by the agent, not by the user")];
}
