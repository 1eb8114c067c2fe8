// Compares a caller's list of messages with the prompts that the journal already has. Messages have no lasting
// ids, and a caller may trim the start of its history, prune tool results, rewind it or edit a prompt.
import type { JournalHead } from "./head.ts";

/** The reply or tool result that a prompt came after. Two prompts that follow the same one are rival branches. */
interface Position {
  /** That message's unique key, if it has one. */
  after?: string;
  /** The hash of its text, which other replies may share. */
  afterText?: string;
}

/**
 * What the journal has taken from a history so far: the `prompts` in force, each with the hash of its text and its
 * entry's id, how many of them are `answered`, and as `cursor` the last message taken that has a unique key.
 */
export type Trail = NonNullable<JournalHead["journal"]["trail"]>;

/** A prompt in the caller's history. */
export interface GivenPrompt extends Position {
  /** Its message's place in the history. */
  index: number;
  hash: string;
  isAnswered: boolean;
}

export interface Alignment {
  /** How many of the trail's prompts are still in force. The rest were taken back. */
  kept: number;
  /** The index of the first message that may be new. */
  from: number;
}

/**
 * A prompt is taken back only if another now stands in its place, after the same reply. One that is merely missing
 * may have been trimmed, and stays. So does a first prompt: an edit of it looks just like a trimmed history.
 * `keys` has an element for each message.
 */
export function align(trail: Trail, prompts: GivenPrompt[], keys: Array<string | undefined>): Alignment {
  const given = startsWithSummary(trail, prompts) ? prompts.slice(1) : prompts;
  const { matched, end } = bestMatch(trail, given);
  const firstNew = given[matched];
  const from = (given[matched - 1]?.index ?? -1) + 1;
  const kept = firstReplaced(trail, firstNew, matched ? end : undefined) ?? trail.prompts.length;

  const { cursor } = trail;
  const cursorAt = cursor ? keys.indexOf(cursor.key, from) : -1;
  if (!cursor || cursorAt < 0 || cursorAt > (firstNew?.index ?? Infinity)) return { kept, from };
  // The history still has the last step that we took, so any prompts missing before it were only trimmed.
  return { kept: Math.max(kept, cursor.prompts), from: cursorAt + 1 };
}

/** A caller may replace the start of its history with a summary in the user's role. Known prompts then follow it. */
function startsWithSummary(trail: Trail, prompts: GivenPrompt[]): boolean {
  return !bestMatch(trail, prompts).matched && bestMatch(trail, prompts.slice(1)).matched > 0;
}

/**
 * The place in the trail of the prompt that this new one replaces.
 * @param next The place after the last prompt that the history and the trail share, if they share any.
 */
function firstReplaced({ prompts }: Trail, prompt?: GivenPrompt, next?: number): number | undefined {
  if (!prompt) return undefined;
  // A reply such as "Done." may stand anywhere, so its text counts only right after a shared prompt.
  if (next !== undefined && prompt.afterText && prompt.afterText === prompts[next]?.afterText) return next;
  const index = prompts.findIndex(({ after }, i) => i >= (next ?? 0) && after && after === prompt.after);
  return index < 0 || prompt.isAnswered ? undefined : index;
}

/** How many of the given prompts the trail holds in order, and the index after the last of them. */
interface Match {
  matched: number;
  end: number;
}

/** Words can repeat, so a history may fit in several places. */
function bestMatch(trail: Trail, given: GivenPrompt[]): Match {
  let best = matchFrom(0, trail, given);
  const isWhole = best.matched > 0 && !given[0]?.afterText && !given[best.matched]?.isAnswered;
  if (isWhole) return best;
  // Its start has been trimmed. Of two places that fit equally well, the later takes back less.
  for (let start = 1; start < trail.prompts.length && start + best.matched <= trail.prompts.length; start++) {
    const match = matchFrom(start, trail, given);
    if (match.matched > 0 && match.matched >= best.matched) best = match;
  }
  return best;
}

function matchFrom(start: number, { prompts, answered }: Trail, given: GivenPrompt[]): Match {
  let [matched, end] = [0, start];
  for (const { hash, isAnswered } of given) {
    let at = end;
    // The caller may have trimmed prompts from the middle too.
    while (matched && isAnswered && at < prompts.length && prompts[at]?.hash !== hash) at++;
    // The history ends with words that we have seen answered, so they are a new prompt.
    const isSentAgain = !isAnswered && matched === given.length - 1 && at < answered;
    if (prompts[at]?.hash !== hash || isSentAgain) break;
    [matched, end] = [matched + 1, at + 1];
  }
  return { matched, end };
}
