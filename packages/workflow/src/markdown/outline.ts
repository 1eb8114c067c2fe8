import {
  type Block,
  bodyOf,
  contains,
  findNextStep,
  isHeading,
  type MarkdownDocument,
  type Passage,
  passagesOf,
  topicOf,
} from "@context-guardian/core/internal";
import { parseMarkdownFile } from "./parse.ts";

/** A parsed Markdown document with its passages, or with only those of one section. */
export interface Outline {
  markdown: string;
  document: MarkdownDocument;
  passages: readonly Passage[];
}

/** Editors and pasting leave no-break spaces where ordinary ones were meant. */
export function outlineOf(text: string): Outline {
  const markdown = text.replaceAll("\u00A0", " ");
  const document = parseMarkdownFile(markdown);
  return { markdown, document, passages: passagesOf(markdown, document) };
}

export function within(outline: Outline, section: Passage): Outline {
  return { ...outline, passages: outline.passages.filter((passage) => contains(section, passage)) };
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

/** The blocks that start below the heading or label of the first section on a topic, outside any list item. */
export function blocksUnder(outline: Outline, topic: RegExp): Block[] {
  const section = sectionOf(outline, topic);
  const { blocks, lines } = outline.document;
  return blocks.filter(({ start, depth }) => {
    const offset = lines[start]?.offset ?? 0;
    return section && depth === 0 && offset > section.start && offset < section.end;
  });
}

function unixLines(text: string): string {
  return text.replace(/\r\n?/g, "\n");
}
