import {
  bodyOf,
  contains,
  findNextStep,
  isHeading,
  type Passage,
  passagesOf,
  proseOf,
  topicOf,
} from "@context-guardian/core/internal";

/** A Markdown document, or a section of one, to be asked for its parts. */
export interface Outline {
  markdown: string;
  passages: readonly Passage[];
}

const READING_LIST =
  /^(?:files? to (?:read|review)|read (?:these|first)|(?:key|important|canonical) (?:files|documents)|project reference|resume file)/;
const PATH_FORMS = [
  /^(?:[-*+] |\d+[.)] |see: )?([^\s`[*]{1,300})(?= |$)/i,
  /\]\(([^()\s]{1,300})\)/,
  /`([^`]{1,300})`/,
];

/** Editors and pasting leave no-break spaces where ordinary ones were meant. */
export function outlineOf(text: string): Outline {
  const markdown = text.replaceAll("\u00A0", " ");
  return { markdown, passages: passagesOf(markdown) };
}

export function within({ markdown, passages }: Outline, section: Passage): Outline {
  return { markdown, passages: passages.filter((passage) => contains(section, passage)) };
}

export function titleOf({ passages }: Outline): string | null {
  return passages.find((passage) => passage.level === 1)?.label ?? null;
}

export function sectionOf({ passages }: Outline, topic: RegExp): Passage | undefined {
  return passages.find((passage) => topic.test(topicOf(passage)));
}

export function textUnder(outline: Outline, topic: RegExp): string | undefined {
  const section = sectionOf(outline, topic);
  return section && unixLines(bodyOf(outline.markdown, section));
}

/** The value of the first `Name: value` line, in the body or the front matter. */
export function fieldOf({ markdown, passages }: Outline, name: string): string | undefined {
  const field = passages.find((passage) => !isHeading(passage) && topicOf(passage) === name);
  return field && fieldValue(markdown, field);
}

export function fieldValue(markdown: string, field: Passage): string | undefined {
  const [line = ""] = markdown.slice(field.bodyStart, field.end).split(/[\r\n]/, 1);
  const value = line.trim().replace(/^(["'])(.*)\1$/, "$2");
  return /^(?:null|none|~|)$/i.test(value) ? undefined : value;
}

export function statedNextStep({ markdown, passages }: Outline): string | undefined {
  const step = findNextStep(markdown, passages);
  return step && unixLines(bodyOf(markdown, step));
}

/** The first path on each line of the section that says what to read. */
export function readingListOf(outline: Outline): string[] {
  const paths = proseOf(textUnder(outline, READING_LIST) ?? "").flatMap(
    (line) =>
      PATH_FORMS.map((form) => form.exec(line.trim())?.[1] ?? "").find((path) =>
        /\/|\.[a-z]\w*$/i.test(path),
      ) ?? [],
  );
  return [...new Set(paths)];
}

function unixLines(text: string): string {
  return text.replace(/\r\n?/g, "\n");
}
