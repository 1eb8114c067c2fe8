// Feeds the journal from a caller that shows its whole list of messages, or of prompts, again and again.

import { hashOf } from "../hash.ts";
import type { Activity } from "../journal/activity.ts";
import { align, type GivenPrompt, type Trail } from "../journal/align.ts";
import type { JournalHead } from "../journal/head.ts";
import type { Journal } from "../journal/journal.ts";
import { idOf } from "../journal/line.ts";
import { isOurPrompt } from "../messages/marker.ts";
import type { ConversationEvent } from "./api.ts";
import { activitiesOf } from "./events.ts";

export interface HistoryMessage {
  role: "system" | "user" | "assistant" | "tool";
  /** What the user typed, if they typed this. */
  prompt?: string;
  /** What the agent said, if it said this. */
  reply?: string;
  /** Tells a reply or tool result from every other, if the framework gives it an id. */
  key?: string;
  /** What the agent said and did. It is called only for a message that may be new. */
  events(): ConversationEvent[];
}

/**
 * Adds what is new among the messages before `end`, and withdraws what the caller has taken back.
 * Returns whether the history has gone back to an earlier point, or has started again.
 */
export async function keepHistory(
  journal: Journal,
  history: HistoryMessage[],
  end: number,
): Promise<boolean> {
  const given = promptsIn(history);
  const keys = history.map(({ key }) => key);
  let isRewound = false;
  await journal.append(async (head) => {
    const trail = await trailOf(journal, head, history);
    const { kept, from } = align(trail, given, keys);
    const to = trail.prompts[kept]?.id.slice(1);
    isRewound = !!to || (trail.prompts.length > 0 && !history.some(isStep));
    trail.prompts.length = kept;
    trail.answered = Math.min(trail.answered, kept);
    if (trail.cursor && trail.cursor.prompts > kept) trail.cursor = undefined;

    const promptAt = new Map(given.map((prompt) => [prompt.index, prompt]));
    const added = history
      .slice(from, end)
      .flatMap((message, i) => take(trail, message, promptAt.get(from + i)));
    return to ? [{ id: idOf("rewind", to), at: Date.now(), kind: "rewind", to }, ...added] : added;
  });
  return isRewound;
}

/** Adds those of a conversation's prompts that are new. A list that has no replies in it takes nothing back. */
export async function keepPrompts(journal: Journal, texts: string[]): Promise<void> {
  const history = texts.map((prompt): HistoryMessage => ({ role: "user", prompt, events: () => [] }));
  const given = promptsIn(history).map((prompt) => ({ ...prompt, isAnswered: true }));
  await journal.append(async (head) => {
    const trail = await trailOf(journal, head, history);
    const { from } = align(trail, given, []);
    const added = given.filter(({ index }) => index >= from);
    // "Yes", "no", "yes": words said again after others are a new order.
    const again = given.slice(-1).filter(({ hash }) => hash !== trail.prompts.at(-1)?.hash);
    return (added.length ? added : again).flatMap((each) =>
      take(trail, history[each.index] as HistoryMessage, each),
    );
  });
}

/** Adds the latest prompt. The same words again are a retry, unless the agent has replied in between. */
export async function keepPrompt(journal: Journal, text: string): Promise<void> {
  if (!text.trim() || isOurPrompt(text)) return;
  const hash = hashOf(await journal.mask(text));
  await journal.append(async (head) => {
    if (head.isStale) Object.assign(head, (await journal.read()).head);
    if (hash === head.lastPrompt && !head.lastReply) return [];
    // Keeping the trail would make each prompt cost more than the last. It is made again if a list comes.
    head.journal.trail = undefined;
    const at = Date.now();
    return [{ type: "prompt", at, id: `${at} ${Math.random()}`, text }];
  });
}

function promptsIn(history: HistoryMessage[]): GivenPrompt[] {
  const lastStep = history.findLastIndex(isStep);
  let step: HistoryMessage | undefined;
  return history.flatMap((message, index) => {
    if (isStep(message)) step = message;
    const { prompt } = message;
    // A caller's history may hold our messages in the user's role.
    if (!prompt?.trim() || isOurPrompt(prompt)) return [];
    const afterText = step && hashOf(step.reply || step.key || "");
    return { index, hash: hashOf(prompt), after: step?.key, afterText, isAnswered: index < lastStep };
  });
}

function isStep({ role }: HistoryMessage): boolean {
  return role === "assistant" || role === "tool";
}

/** A message's activities. The trail is moved past it. */
function take(trail: Trail, message: HistoryMessage, prompt: GivenPrompt | undefined): Activity[] {
  const at = Date.now();
  if (prompt) {
    // The same words, sent again after a rewind, are a new entry.
    const id = `${at} ${Math.random()}`;
    const { hash, after, afterText } = prompt;
    trail.prompts.push({ hash, id: idOf("prompt", id), after, afterText });
    return [{ type: "prompt", at, id, text: message.prompt as string }];
  }
  if (!isStep(message)) return [];
  trail.answered = trail.prompts.length;
  if (message.key) trail.cursor = { key: message.key, prompts: trail.prompts.length };
  // An id made from the content gives one entry for a message that is taken twice.
  const idFor = (event: ConversationEvent) => hashOf(JSON.stringify([trail.prompts.at(-1)?.id, event]));
  return message.events().flatMap((event) => activitiesOf({ ...event, id: idFor(event) }, at));
}

/** The head's trail. If it has none, one is made from the stored prompts, which are masked. */
async function trailOf(journal: Journal, head: JournalHead, history: HistoryMessage[]): Promise<Trail> {
  if (head.journal.trail) return head.journal.trail;
  const stored = (await journal.read()).lines.flatMap((line) => {
    const hash = line.kind === "prompt" ? hashOf(line.text) : line.kind === "forgotten" && line.digest;
    return hash ? { id: line.id, hash } : [];
  });
  const unmasked = new Map<string, string>();
  for (const { prompt } of stored.length ? history : [])
    if (prompt) unmasked.set(hashOf(await journal.mask(prompt)), hashOf(prompt));
  head.journal.trail = {
    prompts: stored.map(({ id, hash }) => ({ id, hash: unmasked.get(hash) ?? hash })),
    answered: 0,
  };
  return head.journal.trail;
}
