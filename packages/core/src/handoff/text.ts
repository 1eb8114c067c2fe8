import type { Flaw, Report } from "../machine/events.ts";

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

/** The `STATUS: done` or `STATUS: blocked <why>` with which the agent ended a message. */
export function reportOf(message: string): { report: Report; why: string } | undefined {
  const ending = message
    .slice(-2000)
    .split(/\r?\n/)
    .filter((line) => /[^\s`]/.test(line));
  for (const line of ending.slice(-3).reverse()) {
    // Either a line of its own, or the end of the line after a full sentence.
    const [, label, word = "", rest = ""] =
      /(?:^[\s>#-]*|[.!] +)[*_`]*(STATUS)[*_]*:[\s*_]*(done|blocked)\b(.*)$/i.exec(line) ?? [];
    const why = rest.replace(/^[\s*_`:.,!–—-]+|[*_`]+$/g, "");
    const report = word.toLowerCase() as Report;
    // "Status: done with step 2" is prose.
    const isProse = why && (label !== "STATUS" || (report === "done" && /^ +\w/.test(rest)));
    if (label && !isProse) return { report, why };
  }
  return undefined;
}

/** The handoff that an agent which cannot write files has put in a reply, from its heading on. */
export function handoffInReply(reply: string): string | undefined {
  const start = reply.search(/^(?:#{1,3} *\**handoff\b|\**handoff\**(?::|\s*$))/im);
  return start < 0 || findFlaw(reply.slice(start)) ? undefined : reply.slice(start);
}
