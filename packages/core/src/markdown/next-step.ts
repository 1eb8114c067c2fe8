import { parseMarkdown } from "./document.ts";
import { MarkdownLimitError } from "./parser.ts";
import { bodyOf, contains, isHeading, type Passage, passagesOf, topicOf } from "./passages.ts";

const RESUME_COMMAND = /^(?:resume|continue|continuation) command/;

/** What writers call the passage, the most exact names first. */
const TOPICS: readonly RegExp[] = [
  /^(?:the |immediate |exact |first )?next action|^immediate next step/,
  /^(?:continuation|continue|resume|resumption) prompt|^prompt (?:for|to) /,
  /^next(?:$| up| task| ?[:(—–])|^(?:\w+ )?next steps?\b|^what(?: to do|'s| is| comes) next|^(?:up|do) next|^to (?:continue|resume)/,
  /^resum(?:ing|e(?:$| point| here| instructions))|^(?:how|where) to (?:resume|continue|pick up)|^(?:start|continue|pick up) here|next session/,
  /^remaining|^work remaining|^what(?:'s| is) left|^what remains|^(?:left |still )?to[ -]?dos?$|^open (?:tasks|items)/,
  RESUME_COMMAND,
];

const ENTRY_DATE = /^\[?(\d{4}-\d\d-\d\d(?:[ T]\d\d:\d\d)?)/;

/** The passage of a free-form handoff that holds its next action, word for word and with its heading or label. */
export function nextStepOf(markdown: string): string | undefined {
  try {
    const step = findNextStep(markdown, passagesOf(markdown, parseMarkdown(markdown)));
    return step && markdown.slice(step.start, step.end).trim();
  } catch (error) {
    // The handoff is restored all the same, only without its next action set apart.
    if (error instanceof MarkdownLimitError) return undefined;
    throw error;
  }
}

export function findNextStep(markdown: string, passages: readonly Passage[]): Passage | undefined {
  const candidates = withoutOlderEntries(passages).filter((passage) => !isTitle(passage, passages));
  for (const topic of TOPICS) {
    const step = candidates.find((passage) => topic.test(topicOf(passage)) && bodyOf(markdown, passage));
    if (!step) continue;
    const command = candidates.find((next) => next.start === step.end && RESUME_COMMAND.test(topicOf(next)));
    return { ...step, end: (command ?? step).end };
  }
  return undefined;
}

/** A document called "Continuation prompt" is not, as a whole, its own next action. */
function isTitle(passage: Passage, passages: readonly Passage[]): boolean {
  return (
    passage === passages[0] &&
    passage.level === 1 &&
    passages.some((inner) => isHeading(inner) && contains(passage, inner))
  );
}

/** In a log of dated entries, all but the newest are history. */
export function withoutOlderEntries(passages: readonly Passage[]): Passage[] {
  const dates = passages.map((passage) => (isHeading(passage) && ENTRY_DATE.exec(passage.label)?.[1]) || "");
  const newest = dates.toSorted().at(-1);
  let skipUntil = 0;
  return passages.filter(({ start, end }, index) => {
    const date = dates[index];
    if (date === newest) skipUntil = 0;
    else if (date) skipUntil = Math.max(skipUntil, end);
    return start >= skipUntil;
  });
}
