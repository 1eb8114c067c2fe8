import { type Passage, topicOf, withoutOlderEntries } from "@context-guardian/core/internal";
import type { Outline } from "./outline.ts";

/** What writers call a list of files to read, the most important first. */
const TOPICS = [
  /^resume files?\b/,
  /^(?:required|mandatory|essential) reading|^reading list|^must[ -]read|^files? to (?:read|review)|^read (?:these|first)/,
  /^(?:key|important|canonical) (?:files|documents)|^project reference/,
];

/** For each topic. A real file has one or two. */
const MAX_SECTIONS = 10;

/** A path as a line's first word, as a link's target, or as code. */
const PATH_FORMS = [
  /^(?:(?:[-*+]|\d+[.)]) +(?:\[[ x]\] +)?|see: |\| *)?\**@?([^\s`[*]{1,300}?)\**[,:;]?(?= |$)/i,
  /\]\(([^()\s]{1,300})\)/,
  /`([^`]{1,300})`/,
];

/** A line number or an anchor after a file's name. */
const PLACE_IN_FILE = /(?<=\.\w{1,10})(?::\d[\d:-]*|#[\w-]+)$/;

/** The paths in every section that says what to read. */
export function readingListOf({ markdown, passages, document }: Outline): string[] {
  const current = withoutOlderEntries(passages);
  const paths = TOPICS.flatMap((topic) => {
    const sections = current.filter((passage) => topic.test(topicOf(passage))).slice(0, MAX_SECTIONS);
    return sections.flatMap((section) =>
      document.lines.flatMap(({ text, offset, kind }) => {
        if (kind !== "prose" || offset < section.start || offset >= section.end) return [];
        return pathsIn(bodyPartOf(markdown, section, offset, offset + text.length));
      }),
    );
  });
  return [...new Set(paths)];
}

function bodyPartOf(markdown: string, { bodyStart, label }: Passage, start: number, end: number): string {
  return markdown.slice(Math.max(start, bodyStart), end).replace(`</${label}>`, "").trim();
}

/** The first path of a line, or all of them if it is nothing but paths with commas between. */
function pathsIn(line: string): string[] {
  const listed = line.split(", ").map((part) => (part.includes(" ") ? undefined : firstPathIn(part)));
  return listed.every((path) => path !== undefined) ? listed : [firstPathIn(line) ?? []].flat();
}

function firstPathIn(text: string): string | undefined {
  return PATH_FORMS.map((form) => form.exec(text)?.[1]?.replace(PLACE_IN_FILE, "") ?? "").find(
    (path) => /\/|\.[a-z]\w*$/i.test(path) && !/^n\/a$|^https?:|<\//i.test(path),
  );
}
