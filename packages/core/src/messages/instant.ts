import { head, oneLine, TAG } from "../text.ts";
import { marked } from "./marker.ts";

/** Stands where the host's summary would. A host may store it in the user's role, so it quotes nobody and asks nothing. */
export const NO_SUMMARY: string = marked(
  "instant",
  `${TAG} The earlier messages were compacted without a summary. The plugin's record stands for them.`,
);

/** Whether a text ends with that message, in the wording of any release. */
export function endsInNoSummary(text: string): boolean {
  return text.endsWith(marked("instant", ""));
}

/** Instructions that were loaded earlier and still apply. A record leaves them out, like all that was read. */
export interface Standing {
  /** Such as `the skill "deploy"`. */
  name: string;
  text: string;
}

const OPENING = `${TAG} Kept from before the compaction: `;
const NOT_A_REQUEST = "It still applies, but is no new request: do not repeat what has been done.";
const CLOSING = marked("notice", "");
const CUT = "\n[The rest is cut. Load it again if you need it.]";
/** Claude Code's own caps on the skills that it keeps: 5,000 tokens of each, and 25,000 in all at its usual limit. */
const MOST = { each: 20_000, perTokenOfLimit: 0.6, inAll: 100_000 };

export function standingSkill(name: string, text: string): Standing {
  return { name: `the skill "${oneLine(name, 100)}"`, text };
}

/** @param more What the agent may do all the same. */
export function standingPlanMode(more = ""): Standing {
  return { name: "plan mode", text: `Change nothing until the user has approved a plan. ${more}`.trim() };
}

/**
 * A note for each, of a size that does not grow with the number of compactions. One that has no room is still named.
 * @param all Latest first.
 */
export function standingNotes(all: Standing[], limit: number): string[] {
  let room = Math.min(MOST.inAll, limit * MOST.perTokenOfLimit);
  return all
    .filter(({ name }, i) => all.findIndex((other) => other.name === name) === i)
    .map(({ name, text }) => {
      const most = Math.min(MOST.each, room);
      const shown = text.length > most ? head(text, most - CUT.length).replace(/\n.*$/, "") + CUT : text;
      room -= shown.length;
      return `${OPENING}${oneLine(name, 400)}\n${NOT_A_REQUEST}\n${shown}${CLOSING}`;
    });
}

/** What one of those notes holds, so that the next compaction can keep it again. */
export function standingIn(note: string): Standing | undefined {
  if (!note.startsWith(OPENING) || !note.endsWith(CLOSING)) return undefined;
  const [name = "", , ...lines] = note.slice(OPENING.length, -CLOSING.length).split("\n");
  return { name, text: lines.join("\n") };
}
