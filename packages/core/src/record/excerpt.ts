import { escapeForPrompt } from "../messages/frame.ts";

/** Decides what is kept of a text that must be cut. */
export type Style = "prompt" | "prose" | "output";

/** Picks the pieces of a text that are kept right after its first. */
export type Favoured = (piece: string, isLast: boolean) => boolean;

/** A line, or a part of a long one. */
interface Piece {
  text: string;
  line: number;
  /** Pieces are kept in this order: always at minus infinity, and never at infinity. */
  rank: number;
  /** It begins an item of a list or table. */
  isOutline: boolean;
}

/** Fewer spaces may align a drawing or code. */
const PADDING = / {40,}|(?<=\S) {8,}/g;
/** A longer line is divided into sentences, a long sentence between words, and only an endless word anywhere. */
const SHORT_LINE = 160;
const SENTENCE = /.{40,240}?(?:[.!?](?=\s)|[。！？])|.{1,240}$|.{40,120}(?=\s)|.{40,120},|.{1,120}/gu;
const FIRST_WORDS = /^(?=.{90}).{20,65}(?=\s)/u;
/** As in "2. ", "b) ", "| 3 |", "## Option 4: " and "**Step 5**". */
const NUMBERED =
  /^ {0,3}(?:(?:#+ \**|\*\*)[a-z]+ #?\d{1,3}\b|(?:#+ |\| *)?[*(#]*(?:option )?(?:\d{1,3}|[a-z])(?:[.):]\**\s|\** *\|))/i;
const ITEM = /^(?:[-*•] |\|(?![\s:|-]*$))/;
/** A shorter list without numbers is no outline. */
const LEAST_ITEMS = 4;
/** Such a line says nothing without the one after it. */
const INTRODUCES = /^#+ |:\**$|^\s*(?:```|~~~|---)|^\|[\s:|-]*$/;
const TROUBLE =
  /error|\bfail|fatal|panic|exception|denied|refused|not found|cannot|could not|undefined|expected|warning|[✗✘×]|^\S+:\d+:\d+: /i;
const ALL_IS_WELL = /^\W*(?:ok|pass(?:ed)?|run)\b|[✓✔√]|\.\.\. ok$|\bPASSED\b|^=== |\[no test files\]/i;
/** So that one error, repeated many times, does not crowd out the verdict. */
const MAX_TROUBLE = 12;
/** An outline is kept before the rest, and counts for this much of its length. */
const OUTLINE_DISCOUNT = { numbered: 1 / 10, other: 1 / 3 };
/** A longer output loses its lines that say that all is well, even where there is room for them. */
const SHORT_OUTPUT = 800;
/** A cut that saves fewer characters is not worth its mark. */
const LEAST_CUT = 50;

/** Somebody's text without what only takes room: padding, long rules, runs of blank lines. */
export function tidy(text: string, style: Style): string {
  const lines = escapeForPrompt(text.replace(/\r\n?|[\u2028\u2029]/g, "\n"))
    .split("\n")
    .map((line) => line.trimEnd());
  if (style === "prompt")
    return lines
      .join("\n")
      .replace(PADDING, "  ")
      .replace(/\n{3,}/g, "\n\n")
      .replace(/^\n+|\n+$/g, "");
  return lines
    .filter((line, i) => (style === "prose" ? line || lines[i - 1] : line && line !== lines[i - 1]))
    .join("\n")
    .replace(style === "prose" ? PADDING : / {24,}|(?<=\S) {3,}/g, "  ")
    .replace(/([-=_*#.─━═])\1{7,}/g, "$1$1$1")
    .replace(/^\n+|\n+$/g, "");
}

/** A text that can be shown at any length. */
export class Excerpt {
  readonly whole: string;
  readonly #style: Style;
  readonly #favoured: Favoured | undefined;
  #pieces: Piece[] | undefined;
  /** The places of the pieces, in the order in which they are kept. */
  #order: number[] = [];

  constructor(text: string, style: Style, favoured?: Favoured) {
    this.whole = tidy(text, style);
    this.#style = style;
    this.#favoured = favoured;
  }

  /** About `length` characters, and always the start. The last gap shows `id`, and any other an ellipsis. */
  cut(length: number, id?: string): string {
    const fits = this.whole.length <= length + LEAST_CUT;
    if (fits && (this.#style !== "output" || this.whole.length <= SHORT_OUTPUT)) return this.whole;
    const pieces = this.#prepare();
    const kept: number[] = [];
    let used = 0;
    for (const place of this.#order) {
      const { text, isOutline, rank } = pieces[place] as Piece;
      used +=
        (text.length + 1) * (isOutline ? OUTLINE_DISCOUNT[NUMBERED.test(text) ? "numbered" : "other"] : 1);
      if (rank === Infinity || (!fits && used > length && rank > -Infinity)) break;
      kept.push(place);
    }
    if (kept.length === pieces.length) return this.whole;
    const shown = new Set(kept);
    for (const place of kept.sort((one, other) => other - one)) {
      const { text } = pieces[place] as Piece;
      const isAlone =
        place > 0 &&
        !NUMBERED.test(text) &&
        !ITEM.test(text) &&
        !shown.has(place + 1) &&
        INTRODUCES.test(text);
      if (isAlone && this.#style === "prose") shown.delete(place);
    }
    return join(pieces, [...shown], id);
  }

  #prepare(): Piece[] {
    if (this.#pieces) return this.#pieces;
    const pieces = piecesOf(this.whole, this.#style);
    if (this.#style === "output") rankOutput(pieces);
    for (const [place, piece] of pieces.entries()) {
      if (!place) piece.rank = -Infinity;
      else if (this.#favoured?.(piece.text, place === pieces.length - 1)) piece.rank = -Number.MAX_VALUE;
    }
    const rankAt = (place: number) => (pieces[place] as Piece).rank;
    this.#order = [...pieces.keys()].sort((one, other) => rankAt(one) - rankAt(other) || one - other);
    this.#pieces = pieces;
    return pieces;
  }
}

/** In prose the outline ranks first, then the text from its start, and code last. */
function piecesOf(text: string, style: Style): Piece[] {
  const lines = text.split("\n");
  const items = style === "prose" ? itemsIn(lines) : undefined;
  let isCode = false;
  return lines.flatMap((whole, line) => {
    const isFence = style === "prose" && /^\s*(?:```|~~~)/.test(whole);
    if (isFence) isCode = !isCode;
    const isItem = !isCode && !!items?.has(line);
    const opening = isItem ? (FIRST_WORDS.exec(whole)?.[0] ?? "") : "";
    const rest = whole.slice(opening.length);
    return [opening, ...(rest.length > SHORT_LINE ? (rest.match(SENTENCE) ?? []) : [rest])]
      .filter(Boolean)
      .map((text, i) => {
        const isOutline = isItem && !i;
        return {
          text,
          line,
          isOutline,
          rank: isOutline ? -Number(NUMBERED.test(text)) : isCode || isFence ? 2 : 1,
        };
      });
  });
}

/** The lines that a user may refer to by number or by name. Bullets under a numbered item are its details. */
function itemsIn(lines: string[]): Set<number> {
  const items = new Set<number>();
  let [run, isDetail] = [[] as number[], false];
  for (const [i, line] of [...lines, "end"].entries()) {
    if (ITEM.test(line) && !NUMBERED.test(line)) run.push(i);
    else if (/^[^\s|]/.test(line) || NUMBERED.test(line)) {
      if (run.length >= LEAST_ITEMS && !isDetail) for (const item of run) items.add(item);
      [run, isDetail] = [[], NUMBERED.test(line)];
      if (isDetail) items.add(i);
    }
  }
  // Without its lead-in, one list would be taken for another.
  for (const item of [...items]) {
    const before = lines[item - 1] ? item - 1 : item - 2;
    if (/^#+ |:\**$/.test(lines[before] ?? "")) items.add(before);
  }
  return items;
}

/** The last line, lines that report trouble, then both ends. Lines that say that all is well are kept only at the end. */
function rankOutput(pieces: Piece[]): void {
  const troubles = new Set<string>();
  for (const [place, piece] of pieces.entries()) {
    const fromEnd = pieces.length - 1 - place;
    const startsLine = pieces[place - 1]?.line !== piece.line;
    piece.rank = startsLine ? Math.min(place, 2 * fromEnd) : 2 * place;
    if (!fromEnd && startsLine) piece.rank = piece.text.length > 3 ? -Infinity : 0;
    else if (ALL_IS_WELL.test(piece.text)) piece.rank = fromEnd < 3 ? pieces.length : Infinity;
    else if (
      startsLine &&
      troubles.size < MAX_TROUBLE &&
      !troubles.has(piece.text) &&
      TROUBLE.test(piece.text)
    ) {
      // They take turns with the ends, which tend to hold the verdict.
      piece.rank = Math.min(piece.rank, troubles.size / 2 - 1);
      troubles.add(piece.text);
    }
  }
}

function join(pieces: Piece[], kept: number[], id: string | undefined): string {
  const places = kept.sort((one, other) => one - other);
  const isGapAfter = (place: number, i: number) => (places[i + 1] ?? pieces.length) !== place + 1;
  const lastGap = places.findLastIndex(isGapAfter);
  return places
    .map((place, i) => {
      const { text, line } = pieces[place] as Piece;
      const next = pieces[places[i + 1] ?? pieces.length];
      if (!isGapAfter(place, i)) return text + "\n".repeat((next?.line ?? line) - line);
      const mark = i === lastGap && id ? `[… ${id}]` : "…";
      const before = pieces[place + 1]?.line === line ? " " : "\n";
      const resumesInLine = next && pieces[(places[i + 1] as number) - 1]?.line === next.line;
      return text + before + mark + (next && !resumesInLine ? "\n" : "");
    })
    .join("");
}
