import { formatCount, head, tail } from "../text.ts";
import { escapeForPrompt, fenceFor } from "./frame.ts";

/** A labelled passage of a record. */
export interface Piece {
  label: string;
  text: string;
  /** The journal entry that holds all of it. */
  id?: string;
  /** The share of a cut text that comes from its end, as for a prompt or an error. Default none. */
  endShare?: number;
  /** How many characters of the end are shown before any of the start. */
  leastEnd?: number;
  /** Stands in for the label where room is short. */
  shortLabel?: string;
}

/** The blank line between two pieces. */
const GAP = 2;

/** Decides how much of each piece is shown, so that all of them together stay within a number of characters. */
export class Layout {
  /** Whether a piece that has a short label uses it, and leaves out the fence around a single line. */
  dense = false;
  readonly #room: number;
  readonly #kept = new Map<Piece, number>();
  readonly #prepared = new Map<Piece, { text: string; fence: string; isOneLine: boolean }>();

  constructor(room: number) {
    this.#room = room;
  }

  /** The characters that are still free. */
  get free(): number {
    let used = 0;
    for (const [piece, kept] of this.#kept) used += this.#size(piece, kept);
    return this.#room - used;
  }

  has(piece: Piece): boolean {
    return this.#kept.has(piece);
  }

  isWhole(piece: Piece): boolean {
    return (this.#kept.get(piece) ?? -1) >= this.#prepare(piece).text.length;
  }

  /** How many more characters it would take to show `length` characters of each piece. */
  costOf(pieces: Piece[], length = Infinity): number {
    return pieces.reduce((sum, piece) => sum + this.#growth(piece, length), 0);
  }

  /** Shows `length` characters of each piece that finds room within `budget`, taking them in order. */
  admit(pieces: Piece[], length: number, budget = Infinity): void {
    let left = Math.min(budget, this.free);
    for (const piece of pieces) {
      const cost = this.#growth(piece, length);
      if (cost > left) continue;
      this.#keep(piece, length);
      left -= cost;
    }
  }

  /** Lengthens those pieces that are shown, all to one length: the greatest within `most` and `budget`. */
  grow(pieces: Piece[], most = Infinity, budget = Infinity): void {
    const shown = pieces.filter((piece) => this.has(piece));
    const left = Math.min(budget, this.free);
    let [fits, tooLong] = [0, Math.min(most, this.#room) + 1];
    while (tooLong - fits > 1) {
      const length = Math.floor((fits + tooLong) / 2);
      if (this.costOf(shown, length) <= left) fits = length;
      else tooLong = length;
    }
    for (const piece of shown) this.#keep(piece, fits);
  }

  /** Undefined if the piece found no room. */
  render(piece: Piece): string | undefined {
    const kept = this.#kept.get(piece);
    if (kept === undefined) return undefined;
    const { text } = this.#prepare(piece);
    const [before, after] = this.#frame(piece);
    if (kept >= text.length) return before + text + after;
    const fromEnd = Math.max(Math.floor(kept * (piece.endShare ?? 0)), Math.min(kept, piece.leastEnd ?? 0));
    // Half of a path or a number would read as a whole one.
    const start = head(text, kept - fromEnd).replace(/(?<=\s)[!-~]{1,120}$/, "");
    const end = tail(text, fromEnd).replace(/^[!-~]{1,120}(?=\s)/, "");
    return before + start + cutMark(piece, text.length - start.length - end.length) + end + after;
  }

  #keep(piece: Piece, length: number): void {
    this.#kept.set(piece, this.#lengthFor(piece, length));
  }

  /** A piece never shrinks, and is not cut where the mark would take as much room as the cut saves. */
  #lengthFor(piece: Piece, length: number): number {
    const whole = this.#prepare(piece).text.length;
    const kept = Math.max(length, this.#kept.get(piece) ?? 0);
    return kept + cutMark(piece, whole).length >= whole ? whole : kept;
  }

  #growth(piece: Piece, length: number): number {
    const kept = this.#kept.get(piece);
    return (
      this.#size(piece, this.#lengthFor(piece, length)) - (kept === undefined ? 0 : this.#size(piece, kept))
    );
  }

  #size(piece: Piece, kept: number): number {
    const whole = this.#prepare(piece).text.length;
    const [before, after] = this.#frame(piece);
    return before.length + kept + (kept < whole ? cutMark(piece, whole).length : 0) + after.length + GAP;
  }

  #frame(piece: Piece): [before: string, after: string] {
    const { fence, isOneLine } = this.#prepare(piece);
    const short = this.dense ? piece.shortLabel : undefined;
    // A text with no line break cannot start a line of its own, and so cannot imitate a label.
    return short && isOneLine ? [`${short} `, ""] : [`${short ?? piece.label}\n${fence}\n`, `\n${fence}`];
  }

  #prepare(piece: Piece): { text: string; fence: string; isOneLine: boolean } {
    let prepared = this.#prepared.get(piece);
    if (!prepared) {
      const text = escapeForPrompt(piece.text).trimEnd();
      prepared = { text, fence: fenceFor(text), isOneLine: !/[\n\u2028\u2029]/.test(text) };
      this.#prepared.set(piece, prepared);
    }
    return prepared;
  }
}

function cutMark({ id }: Piece, cut: number): string {
  return `[… ${formatCount(cut)} characters cut${id ? `, see ${id}` : ""} …]`;
}
