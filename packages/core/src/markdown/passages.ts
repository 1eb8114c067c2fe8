import type { MarkdownDocument } from "./document.ts";

/** A stretch of Markdown under a heading, after a `Label:` or between XML-like tags. */
export interface Passage {
  /** The heading, label or tag name, without emphasis. */
  label: string;
  /** 1 to 6 for a heading. A passage ends where one of the same or a lower level starts. */
  level: number;
  start: number;
  bodyStart: number;
  end: number;
}

const TAG_LEVEL = 0;
const LABEL_LEVEL = 7;
const LEAD_IN_LEVEL = 8;
const FIELD_LEVEL = 9;

const OPENING_TAG = /^<(\w{1,40})>/;
const CLOSING_TAG = /<\/(\w{1,40})>/g;
const BOLD_LABEL = /^\*\*(?!\d)([^*]{1,80})(?::\*\*|\*\*:|\*\*$)/;
const FIELD = /^(?:[-*+] )?\*{0,2}([a-z][\w ]{0,40})\*{0,2}:\*{0,2}(?=\s|$)/i;

/** A passage's first line or lines, of `length` characters. */
interface Opening {
  label: string;
  level: number;
  length: number;
}

/** Every passage in the order of its start. Passages nest. */
export function passagesOf(markdown: string, document: MarkdownDocument): Passage[] {
  const headings = headingsOf(document);
  const rules = new Set(document.blocks.flatMap(({ type, start }) => (type === "rule" ? start : [])));
  const tags = new Set(Array.from(markdown.matchAll(CLOSING_TAG), ([, name]) => name));
  const passages: Passage[] = [];
  const open: Passage[] = [];
  const close = (level: number, end: number): void => {
    for (let last = open.at(-1); last && last.level >= level; last = open.at(-1)) {
      last.end = end;
      open.pop();
    }
  };
  const openTags: Passage[] = [];

  for (const [index, { text, offset, kind }] of document.lines.entries()) {
    if (kind !== "prose") continue;
    const line = text.trimEnd().replaceAll("\u00A0", " ");
    const opening = headings.get(index) ?? labelOpening(line, tags);
    if (opening) {
      const { label, level, length } = opening;
      const passage = { label, level, start: offset, bodyStart: offset + length, end: markdown.length };
      close(level === TAG_LEVEL ? LABEL_LEVEL : level, offset);
      open.push(passage);
      passages.push(passage);
      if (level === TAG_LEVEL) openTags.push(passage);
    } else if (line === "---" || rules.has(index)) {
      close(LABEL_LEVEL, offset);
    } else if (line === "") {
      close(FIELD_LEVEL, offset);
    }
    const tag = openTags.at(-1);
    if (tag && line.endsWith(`</${tag.label}>`)) {
      close(TAG_LEVEL + 1, offset + line.length - `</${tag.label}>`.length);
      tag.end = offset + line.length;
      open.pop();
      openTags.pop();
    }
  }
  return passages;
}

/** The headings, by the index of their first line. */
function headingsOf({ blocks, lines }: MarkdownDocument): Map<number, Opening> {
  const headings = new Map<number, Opening>();
  for (const block of blocks) {
    const [first, last] = [lines[block.start], lines[block.end - 1]];
    if (block.type !== "heading" || !first || !last) continue;
    // Below text, writers mean three dashes as a rule or as the end of front matter, not as an underline.
    if (last.text.trim() === "---" || block.end - block.start > 2) continue;
    const label = block.text.replaceAll("*", "").trim();
    const length = last.offset + last.text.length - first.offset;
    headings.set(block.start, { label, level: block.level, length });
  }
  return headings;
}

/** Tags and labels are habits of handoffs and state files. To Markdown they are plain text. */
function labelOpening(line: string, tags: ReadonlySet<string | undefined>): Opening | undefined {
  const [tag = "", name] = OPENING_TAG.exec(line) ?? [];
  if (name && tags.has(name)) return { label: name, level: TAG_LEVEL, length: tag.length };
  const bold = BOLD_LABEL.exec(line);
  const [lead = "", label] = bold ?? FIELD.exec(line) ?? [];
  if (!label) return undefined;
  // "Next steps:" on a line of its own leads a list, while "Status: done" is over with its paragraph.
  const plainLevel = lead === line && line.startsWith(label) ? LEAD_IN_LEVEL : FIELD_LEVEL;
  return { label, level: bold ? LABEL_LEVEL : plainLevel, length: lead.length };
}

export function isHeading({ level }: Passage): boolean {
  return level > TAG_LEVEL && level < LABEL_LEVEL;
}

export function contains(outer: Passage, inner: Passage): boolean {
  return outer.start < inner.start && inner.start < outer.end;
}

/** The label in lower case, without numbering, emoji or underscores: "3. 🎯 Next_Step" is "next step". */
export function topicOf({ label }: Passage): string {
  return label
    .toLowerCase()
    .replace(/^[^a-z]*(?:(?:step|part|section) \d[^a-z]*(?=[a-z]))?/, "")
    .replaceAll("_", " ")
    .replaceAll("’", "'");
}

export function bodyOf(markdown: string, { label, bodyStart, end }: Passage): string {
  const body = markdown.slice(bodyStart, end).trim();
  const closingTag = `</${label}>`;
  return body.endsWith(closingTag) ? body.slice(0, -closingTag.length).trimEnd() : body;
}
