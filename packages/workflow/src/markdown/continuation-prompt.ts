import { blankPosition, isoTime, type Position, type Progress, stated } from "../position.ts";
import { statusOf } from "../status.ts";
import { blocksUnder, fieldOf, type Outline, statedNextStep, textUnder, titleOf } from "./outline.ts";
import { readingListOf } from "./reading-list.ts";

/** Free-form prose mentions phases in passing, so none is taken from it. */
export function readContinuationPrompt(outline: Outline): Position {
  return {
    ...blankPosition("continuation-prompt"),
    name: titleOf(outline),
    status: statusOf(fieldOf(outline, "status")),
    summary:
      textUnder(outline, /^(?:current state|what was being worked on|(?:what is )?in progress)/) || null,
    progress: itemProgress(outline),
    nextAction: stated(statedNextStep(outline)),
    filesToRead: readingListOf(outline),
    updatedAt: isoTime(fieldOf(outline, "last updated")),
  };
}

function itemProgress(outline: Outline): Progress[] {
  const itemsUnder = (topic: RegExp): number =>
    blocksUnder(outline, topic).filter(({ type }) => type === "item").length;
  const done = itemsUnder(/^(?:completed|done)\b/);
  const left = itemsUnder(/^(?:remaining|what(?:'s| is) left)/);
  return done > 0 && left > 0 ? [{ unit: "items", done, total: done + left }] : [];
}
