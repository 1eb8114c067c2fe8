import type { Flaw, Report } from "./events.ts";

/** In bytes for a file, in characters for text. Real handoffs run to about 10,000. */
export const MAX_HANDOFF: number = 1024 * 1024;

/** Letters and digits that must be left once headings and filler are set aside: one short sentence. */
const LEAST_SUBSTANCE = 30;

const FILLER = [
  /^[ \t]*#{1,6}[ \t].{0,80}$/gm,
  /<[^<>\n]{0,200}>|\{\{[^{}\n]{0,200}\}\}|\[[^[\]\n]{0,200}\](?!\()/g,
  /^[^:\n]{0,40}:[\s*_.…-]{0,10}(?:todo|tbd|n\/a|none)?[ \t*_.]{0,10}$/gim,
  /^.{0,40}\b(?:placeholder|lorem ipsum|to be (?:written|filled)|fill (?:this |it )?in|coming soon)\b.{0,40}$/gim,
  /\b(?:todo|tbd|wip)\b/gi,
];

/** Judges a handoff by what is in it. No heading is demanded, since real handoffs share none. */
export function findFlaw(text: string): Flaw | undefined {
  if (text.length > MAX_HANDOFF) return "tooLarge";
  if (!text.trim()) return "empty";
  const prose = FILLER.reduce((rest, filler) => rest.replace(filler, ""), text.trim().slice(0, 20_000));
  const letters = prose.replace(/[^\p{L}\p{N}]+/gu, "");
  // A character of Chinese, Japanese or Korean says about as much as three letters.
  const dense = letters.replace(/[^\u3040-\ud7af]+/g, "");
  return letters.length + 2 * dense.length < LEAST_SUBSTANCE ? "placeholder" : undefined;
}

/** Either a line of its own, or the end of the line after a full sentence. */
const STATUS = /(?:^ ?(?:#+ )?|[.!] +)[*_`]*(STATUS)[*_]*:[\s*_]*(done|blocked)\b(.*)$/i;
const FENCED = /^[ \t]*(`{3,}|~{3,})[^`\n]*\n[\s\S]*?(?:^[ \t]*\1|(?![\s\S]))/gm;
/** A line of a list, a table or a quotation, which is about one part of the work or is someone else's. */
const PART = /^(?:\s\s|\t|\s?(?:[>|]|(?:[-*+]|\d+[.)])\s))/;

/** The `STATUS: done` or `STATUS: blocked <why>` with which the agent ended a message. */
export function reportOf(message: string): { report: Report; why: string } | undefined {
  const linesOf = (text: string) => text.split(/\r?\n/).filter((line) => /[^\s`~]/.test(line));
  const all = linesOf(message);
  // A message of one line is a status in whatever markup it stands.
  const lines =
    all.length === 1
      ? all.map((line) => line.replace(/^[\s>-]+/, ""))
      : linesOf(message.replace(FENCED, "> code"));
  for (let index = lines.length - 1; index >= Math.max(0, lines.length - 3); index--) {
    const [line = "", ...after] = lines.slice(index);
    const [, label, word = "", rest = ""] = (!PART.test(line) && STATUS.exec(line.slice(-2000))) || [];
    if (!label) continue;
    const why = rest.replace(/^[\s*_`:.,!–—-]+|[*_`]+$/g, "");
    const before = lines.slice(0, index);
    // "Status: done with step 2" is prose, and one "Status:" among several is about a part.
    if (label !== "STATUS" && (why || after.length || before.some((each) => /\bstatus[*_]*:/i.test(each))))
      continue;
    if (word.toLowerCase() === "blocked") return { report: "blocked", why: why || after.join(" ").trim() };
    const isQuoted = /:[*_\s]*$/.test(before.at(-1) ?? "");
    const goesOn = [rest, ...after].some(withdrawsDone) || after.some((each) => PART.test(each));
    return isQuoted || goesOn || /^ +\w/.test(rest) ? undefined : { report: "done", why };
  }
  return undefined;
}

const NOT_DONE =
  /(?:\bnot|n['’]t) (?:\w+ ){0,2}(?:done|finished|complete|ready)\b|\b(?:unfinished|incomplete|withdraw|retract|premature|spoke too soon|take that back|more (?:work|to do))|\bstill (?:\w+ )?(?:fail|need|broken|missing|work|ha(?:ve|s) to|to do)|\bstatus[*_]*:/i;

/** Whether what an agent says after "STATUS: done" puts that in doubt: it asks something, or says that work is left. */
export function withdrawsDone(text: string): boolean {
  return /[?？][\s*_)"]*$/.test(text.slice(-200)) || NOT_DONE.test(text);
}

/** The handoff that an agent which cannot write files has put in a reply, from its heading on. */
export function handoffInReply(reply: string): string | undefined {
  const start = reply.search(/^(?:#{1,3} *\**handoff\b|\**handoff\**(?::|\s*$))/im);
  return start < 0 || findFlaw(reply.slice(start)) ? undefined : reply.slice(start);
}
