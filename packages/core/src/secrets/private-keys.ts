import type { Span } from "./span.ts";
import { looksGenerated } from "./values.ts";

/** Only quotes and the like may follow on the line. A key that the shell has echoed has spaces for line breaks. */
const ENDS_LINE = String.raw`(?=[^\w\n]{0,8}(?:\n|\\[nr]|$)|\^M| ?[\w+/=]{20}| ?(?:\S{1,19} )?-----END)`;
const TITLE = String.raw`[A-Z\d ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----`;
/** A key's first line, its last line, or the Base64 of a line between them. */
const PART = new RegExp(
  String.raw`(-----BEGIN ${TITLE}${ENDS_LINE})|(-----END ${TITLE})|(?<![\w+/])[\w+/]{20,}(?![\w+/])=*(?:${ENDS_LINE}|(?=["']))`,
  "g",
);
/** Between two parts there may be headers, a short last line, another program's line, and each line's prefix. */
const MAX_GAP = { lines: 5, characters: 1000 };

/**
 * Finds private keys, whatever stands before each of their lines: a diff's sign, a line number, a file's or a
 * container's name. A key that was cut may lack its first or its last line.
 */
export function findPrivateKeys(text: string): Span[] {
  if (!text.includes("PRIVATE KEY")) return [];
  const spans: Span[] = [];
  let key: { start: number; end: number; hasBody: boolean; isMarked: boolean } | undefined;
  const finish = () => {
    if (key?.hasBody && key.isMarked) spans.push([key.start, key.end]);
    key = undefined;
  };
  for (const { 0: part, 1: first, 2: last, index: start } of text.matchAll(PART)) {
    const marker = first ?? last;
    if (!marker && part.length < 60 && !looksGenerated(part)) continue;
    if (first || (key && isFar(text.slice(key.end, start)))) finish();
    key ??= { start, end: start, hasBody: false, isMarked: false };
    key.end = start + part.length;
    key[marker ? "isMarked" : "hasBody"] = true;
    if (last) finish();
  }
  finish();
  return spans;
}

function isFar(gap: string): boolean {
  return gap.length > MAX_GAP.characters || gap.split(/\n|\\n/).length > MAX_GAP.lines + 1;
}
