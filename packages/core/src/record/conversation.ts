import type { JournalEntry } from "../journal/entry.ts";
import { oneLine } from "../text.ts";
import type { Piece } from "./fit.ts";
import { resumedBy } from "./frame.ts";
import { ageOf, sinceHandoff, type Work, type WorkRecord } from "./work.ts";

export interface Conversation {
  /** Prompts and the replies that ended turns, in order of time. */
  all: Piece[];
  prompts: Piece[];
  endings: Piece[];
  /** For each prompt that answers the agent, the reply that it answers. */
  questions: Map<Piece, Piece>;
}

/** A prompt this short seldom makes sense without what was said before it. */
const BRIEF = 40;
const OPENS_LIKE_A_REPLY =
  /^\W*(?:\d+\b|[a-d]\b[.):]|(?:yes|yeah|yep|no|nope|ok|okay|sure|option|both|neither|agreed?|go|do it|let's|sounds|the (?:first|second|third|last|former|latter))\b)/i;

function answers(prompt: JournalEntry, reply: JournalEntry): boolean {
  if (prompt.via) return false;
  const asks = /[?？؟](?:[\s*_)"”]|$)|？/.test(reply.text.slice(-400));
  return asks || prompt.text.length <= BRIEF || OPENS_LIKE_A_REPLY.test(prompt.text);
}

export function conversationOf(entries: JournalEntry[], record: WorkRecord): Conversation {
  const conversation: Conversation = { all: [], prompts: [], endings: [], questions: new Map() };
  const total = entries.filter(({ kind }) => kind === "prompt").length;
  let reply: JournalEntry | undefined;
  const endTurn = (isAnswered: boolean): Piece | undefined => {
    if (!reply) return undefined;
    const { id, text } = reply;
    const piece = {
      id,
      text,
      label: `The agent's last words in that turn (${id}):`,
      shortLabel: `${id} agent:`,
      endShare: isAnswered ? 0.7 : 0.25,
    };
    conversation.all.push(piece);
    conversation.endings.push(piece);
    reply = undefined;
    return piece;
  };

  for (const entry of entries) {
    if (entry.kind === "reply") reply = entry;
    if (entry.kind !== "prompt") continue;
    const isAnswer = !!reply && answers(entry, reply);
    const [ending, prompt] = [
      endTurn(isAnswer),
      promptPiece(entry, `${conversation.prompts.length + 1} of ${total}`, record),
    ];
    if (ending && isAnswer) conversation.questions.set(prompt, ending);
    conversation.all.push(prompt);
    conversation.prompts.push(prompt);
  }
  endTurn(false);
  return conversation;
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
  const isPlain = source === "from the user" && !attached;
  return {
    id,
    text,
    label: `Prompt ${position}, ${source}${ageOf(at, record)}${aside}${attached} (${id}):`,
    shortLabel: isPlain ? `${id} user:` : undefined,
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
