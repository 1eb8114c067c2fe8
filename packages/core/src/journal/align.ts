// Compares a caller's list of messages with the prompts that the journal already has. Messages have no lasting
// ids, and a caller may trim the start of its history, prune tool results, rewind it or edit a prompt.

/** What the journal has taken from a history so far. */
export interface Trail {
  /** The prompts in force: the hash of the text, the entry's id, and what it came `after`, if that is known. */
  prompts: Array<{ hash: string; id: string; after?: string }>;
  /** How many of them the agent has answered. */
  answered: number;
  /** The last message taken that has a unique key, and how many prompts came before it. */
  cursor?: { key: string; prompts: number };
}

/** A prompt in the caller's history. */
export interface GivenPrompt {
  /** Its message's place in the history. */
  index: number;
  hash: string;
  after?: string;
  isAnswered: boolean;
}

/** What a prompt comes `after` if it opens the history. */
export const START = "start";

export interface Alignment {
  /** How many of the trail's prompts are still in force. The rest were taken back. */
  kept: number;
  /** The index of the first message that may be new. */
  from: number;
}

/**
 * A prompt is taken back if the history goes on without it from an earlier point. One that was only cut from the
 * start of the history stays. `keys` has an element for each message.
 */
export function align(trail: Trail, prompts: GivenPrompt[], keys: Array<string | undefined>): Alignment {
  const given = startsWithSummary(trail, prompts) ? prompts.slice(1) : prompts;
  const { matched, end } = bestMatch(trail, given);
  const firstNew = given[matched];
  const from = (given[matched - 1]?.index ?? -1) + 1;
  const kept = matched ? end : replacedBy(trail, firstNew);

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

/** With no prompt in common, a new prompt takes the place of one that came after the same message. */
function replacedBy({ prompts }: Trail, prompt: GivenPrompt | undefined): number {
  if (!prompt?.after || prompt.isAnswered) return prompts.length;
  const index = prompts.findIndex(({ after }) => after === prompt.after);
  return index < 0 ? prompts.length : index;
}

/** How many of the given prompts the trail holds in order, and the index after the last of them. */
interface Match {
  matched: number;
  end: number;
}

/** Words can repeat, so a history may fit in several places. */
function bestMatch(trail: Trail, given: GivenPrompt[]): Match {
  let best = matchFrom(0, trail, given);
  const isWhole = best.matched > 0 && given[0]?.after === START && !given[best.matched]?.isAnswered;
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
  for (const { hash, after, isAnswered } of given) {
    let at = end;
    // The caller may have trimmed prompts from the middle too.
    while (matched && isAnswered && at < prompts.length && prompts[at]?.hash !== hash) at++;
    // Words that stand unanswered are a new prompt if we have seen them answered, or in a later place.
    const isSentAgain = !isAnswered && (at < answered || (after === START && at > 0));
    if (prompts[at]?.hash !== hash || isSentAgain) break;
    [matched, end] = [matched + 1, at + 1];
  }
  return { matched, end };
}
