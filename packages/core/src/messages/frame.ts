import { printable, TAG } from "../text.ts";
import { isOurPrompt } from "./marker.ts";

const RESUME_OPENING = `${TAG} Continuing earlier work, record `;
const RESUME_CLOSING = `${TAG} End of the record.`;

/** The id of a record that was read from a workflow file. The file is its lasting copy. */
export const WORKFLOW_RECORD = "workflow";

/** Wraps a record as a prompt that can open a new session. */
export function asResumePrompt(id: string, body: string): string {
  return `${RESUME_OPENING}${id}\n${body}\n\n${RESUME_CLOSING}`;
}

/** The record that a prompt made by `asResumePrompt` continues. */
export function resumedBy(prompt: string): string | undefined {
  const start = prompt.indexOf(RESUME_OPENING);
  return start < 0 ? undefined : /^[\w-]+/.exec(prompt.slice(start + RESUME_OPENING.length))?.[0];
}

/**
 * What the user wrote of a prompt. A pasted record is dropped only if its session is among those `taken`
 * over; on another machine it is the only copy.
 */
export function withoutOurWords(prompt: string, taken: string[]): string {
  const id = resumedBy(prompt);
  if (id === undefined) return isOurPrompt(prompt) ? "" : prompt;
  const end = prompt.lastIndexOf(RESUME_CLOSING);
  if (![...taken, WORKFLOW_RECORD].includes(id) || end < 0) return prompt;
  return (prompt.slice(0, prompt.indexOf(RESUME_OPENING)) + prompt.slice(end + RESUME_CLOSING.length)).trim();
}

/** A record without the entry that shows this id, however that was cut. An entry is a label and what is indented below it. */
export function withoutEntry(record: string, id: string, replacement: string): string {
  if (!record.includes(id)) return record;
  const isIt = (entry: string) => entry.includes(`[… ${id}]`) || entry.split(":", 1)[0]?.endsWith(`(${id})`);
  return record.replace(/^\S.*(?:\n+ .*)*/gm, (entry) => (isIt(entry) ? replacement : entry));
}

/** Makes somebody's text unable to act on a terminal, or to close the tags that hosts put around our notes. */
export function escapeForPrompt(text: string): string {
  return printable(text).replace(/<(?=\/?(?:system-reminder|hook_context)\b)/gi, "‹");
}

/** Sets text apart, word for word, in a fence that nothing in it can close. */
export function fenced(text: string): string {
  const fence = fenceFor(text);
  return `${fence}\n${text}\n${fence}`;
}

function fenceFor(text: string): string {
  const longest = (mark: RegExp) =>
    (text.match(mark) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const [ticks, tildes] = [longest(/`{3,}/g), longest(/~{3,}/g)];
  return ticks <= tildes ? "`".repeat(ticks + 1) : "~".repeat(tildes + 1);
}
