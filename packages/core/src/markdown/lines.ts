export interface Line {
  /** Without its line ending or a byte order mark. */
  text: string;
  /** Where `text` starts in the document. */
  offset: number;
  /** Counted from 1. */
  number: number;
  kind: "prose" | "code" | "comment";
}

const LINE = /\uFEFF?([^\r\n]*)(\r\n?|\n|$)/g;
const FENCE = /^(?:`{3,}(?=[^`]*$)|~{3,})/;

/** Splits Markdown into lines, and tells prose from fenced code and HTML comments. */
export function linesOf(markdown: string): Line[] {
  const lines: Line[] = [];
  let fence: string | undefined;
  let inComment = false;
  for (const { 0: whole, 1: text = "", 2: ending = "", index } of markdown.matchAll(LINE)) {
    const content = text.trim();
    let kind: Line["kind"] = "code";
    if (fence) {
      if (content.startsWith(fence) && FENCE.exec(content)?.[0] === content) fence = undefined;
    } else if (inComment || content.startsWith("<!--")) {
      kind = "comment";
      inComment = !content.includes("-->");
    } else {
      fence = FENCE.exec(content)?.[0];
      if (!fence) kind = "prose";
    }
    const offset = index + whole.length - ending.length - text.length;
    lines.push({ text, offset, number: lines.length + 1, kind });
    if (!ending) break;
  }
  return lines;
}

export function proseOf(markdown: string): string[] {
  return linesOf(markdown).flatMap(({ kind, text }) => (kind === "prose" ? [text] : []));
}
