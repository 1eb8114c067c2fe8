import type { JournalEntry } from "../journal/line.ts";

/** A prompt this short seldom makes sense without what was said before it. */
export const BRIEF_PROMPT = 80;
/** A plan with more prompts after it is taken to be done, unless todos are open. */
const PROMPTS_FOR_A_PLAN = 8;
/** A remark or a list of choices may follow the question mark. */
const ENDS_WITH_QUESTION =
  /(?:[?؟](?=[\s*_)"”]|$)|？)(?:[^\n?]{0,120}|[*_]*(?:\n\s*(?:[-*]|\w[.)]) .*)+)\s*$/;

/** The latest prompt, reply, handoff, plan and goal. A brief prompt such as "yes" brings the turn before it. */
export function workInHand(entries: JournalEntry[], hasTodos: boolean): Set<JournalEntry | undefined> {
  const latest = (kind: JournalEntry["kind"], among = entries) =>
    among.findLast((entry) => entry.kind === kind && !entry.via);
  const prompt = latest("prompt");
  const before =
    prompt && prompt.text.length <= BRIEF_PROMPT ? entries.slice(0, entries.indexOf(prompt)) : [];
  const recentFrom = entries.filter(({ kind }) => kind === "prompt").at(-1 - PROMPTS_FOR_A_PLAN);
  return new Set([
    prompt,
    latest("reply"),
    latest("handoff"),
    latest("plan", recentFrom && !hasTodos ? entries.slice(entries.indexOf(recentFrom)) : entries),
    entries.findLast(({ via }) => via === "goal"),
    latest("prompt", before),
    latest("reply", before),
  ]);
}

/** A question that ends the agent's last words. A handoff or a command of the user's may follow, with a reply to that. */
export function openQuestion(entries: JournalEntry[]): JournalEntry | undefined {
  const since = entries.slice(
    entries.findLastIndex(
      ({ kind, via }) => kind === "prompt" || kind === "edit" || (kind === "command" && !via),
    ) + 1,
  );
  const aside = since.findIndex(({ kind, via }) => kind === "handoff" || via === "shell");
  const replies = (some: JournalEntry[]) => some.filter(({ kind }) => kind === "reply");
  return [...replies(since).slice(-1), ...replies(since.slice(0, Math.max(0, aside))).slice(-2)].find(
    ({ text }) => ENDS_WITH_QUESTION.test(text.slice(-600)),
  );
}
