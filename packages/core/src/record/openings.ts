import type { ResetCause } from "../machine/events.ts";
import { TAG } from "../text.ts";

const PAST =
  "It is the past: the calls in it have already run, unless marked as not run, and finished work needs no repeating. Go on from where it ends, unless the user now asks for something else.";

/** What stands above a record that is put back after a reset. */
export function restoreOpening(cause: ResetCause): string {
  const reset = {
    compaction: "compacted",
    instant: "compacted",
    clear: "cleared",
    rotation: "started afresh",
  }[cause];
  return `${TAG} The context was ${reset}. This is a record from before the reset. ${PAST} Earlier ${TAG} reminders no longer apply: nothing needs saving now.`;
}

/** What stands above a record that is given again, in the middle of a context. */
export const REPEAT_OPENING: string = `${TAG} This is a record of the work so far, given again because the host has cut the last one out of an old tool result. Nothing was reset just now, so go on with the work in hand. Commands that it quotes have already run.`;

/** What stands above a record that corrects the one given after the reset. */
export const CORRECTION_OPENING: string = `${TAG} Ignore the record above: it holds requests that the user had taken back, so do not act on them. This is a record without them, from before the reset. ${PAST}`;

/** What stands above a record that opens a new session. */
export const RESUME_OPENING: string = `This is a record of an earlier session. ${PAST}`;

/** What a host's summariser is told. */
export const SUMMARY_ADVICE: string = `${TAG} After this summary, the conversation itself is put back, in order: the user's prompts, the agent's replies and subagents' reports (long ones shortened), the saved handoff, commands with their outcomes, edited files and open todos. Do not retell those. Spend the summary on what does not come back: what was learned from reading and searching files, what the edits changed, reasoning that was never said aloud, and the work in hand. Leave out every ${TAG} reminder, request and earlier record; they end with this context.`;
