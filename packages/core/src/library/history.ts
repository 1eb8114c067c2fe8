// Feeds the journal from a framework that shows its whole list of messages before each model call.
import type { Activity } from "../checkpoint/activity.ts";
import type { Checkpoint } from "../checkpoint/checkpoint.ts";
import { align, type GivenPrompt, type Trail } from "../journal/align.ts";
import { addActivities, addLines, changeJournal } from "../journal/journal.ts";
import { hashOf, idOf } from "../journal/line.ts";
import { type JournalPlace, readLines } from "../journal/pages.ts";
import { replay } from "../journal/replay.ts";
import { isOurPrompt } from "../messages/marker.ts";
import type { Mask } from "../secrets/mask.ts";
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
  place: JournalPlace,
  history: HistoryMessage[],
  end: number,
  mask: Mask,
): Promise<boolean> {
  const given = promptsIn(history);
  const keys = history.map(({ key }) => key);
  let isRewound = false;
  await changeJournal(place, async (checkpoint) => {
    const trail = checkpoint.journal.trail ?? (await firstTrail(place, checkpoint, history, mask));
    checkpoint.journal.trail = trail;
    const { kept, from } = align(trail, given, keys);
    const firstGone = trail.prompts[kept];
    isRewound = !!firstGone || (trail.prompts.length > 0 && !history.some(isStep));
    if (firstGone) {
      const to = firstGone.id.slice(1);
      await addLines(place, checkpoint, [{ id: idOf("rewind", to), at: Date.now(), kind: "rewind", to }]);
      trail.prompts.length = kept;
      trail.answered = Math.min(trail.answered, kept);
      if (trail.cursor && trail.cursor.prompts > kept) trail.cursor = undefined;
    }
    const promptAt = new Map(given.map((prompt) => [prompt.index, prompt]));
    const added = history
      .slice(from, end)
      .flatMap((message, i) => take(trail, message, promptAt.get(from + i)));
    await addActivities(place, checkpoint, added, mask);
  });
  return isRewound;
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

/** The trail of a journal that has none yet, such as one that an earlier release stored. Its prompts are masked. */
async function firstTrail(
  place: JournalPlace,
  checkpoint: Checkpoint,
  history: HistoryMessage[],
  mask: Mask,
): Promise<Trail> {
  const stored = replay(await readLines(place, checkpoint)).lines.flatMap((line) =>
    line.kind === "prompt" ? line : [],
  );
  const unmasked = new Map<string, string>();
  for (const { prompt } of stored.length ? history : []) if (prompt) unmasked.set(await mask(prompt), prompt);
  const prompts = stored.map(({ id, text }) => ({ id, hash: hashOf(unmasked.get(text) ?? text) }));
  return { prompts, answered: 0 };
}
