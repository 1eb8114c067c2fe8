import { formatCount, head, tail } from "../text.ts";
import { escapeForPrompt, fenced } from "./frame.ts";

/** A labelled passage of a record. */
export interface Piece {
  label: string;
  text: string;
  /** Whether the end matters as much as the start, as in a prompt or an error. */
  keepEnd?: boolean;
}

/** A cut piece shorter than this says too little to be worth its label. */
const LEAST = 240;
const SEPARATOR = 2;

/** A piece's turn to take up to this share of the room. A later turn may let it grow. */
export type Turn = [piece: Piece, share: number];

/** Renders as much as fits, in the order of the turns. Returns the text of each piece that found room. */
export function fit(turns: Turn[], room: number): Map<Piece, string> {
  const rendered = new Map<Piece, string>();
  let left = room;
  for (const [piece, share] of turns) {
    const held = rendered.has(piece) ? (rendered.get(piece) as string).length + SEPARATOR : 0;
    const allowed = Math.min(left + held, Math.floor(room * share)) - SEPARATOR;
    const text = allowed > held ? render(piece, allowed) : undefined;
    if (!text) continue;
    rendered.set(piece, text);
    left -= text.length + SEPARATOR - held;
  }
  return rendered;
}

export function renderWhole({ label, text }: Piece): string {
  return `${label}\n${fenced(escapeForPrompt(text).trimEnd())}`;
}

function render(piece: Piece, most: number): string | undefined {
  const { label, text, keepEnd } = piece;
  const whole = text.length <= most ? renderWhole(piece) : undefined;
  if (whole && whole.length <= most) return whole;
  for (let kept = most - label.length - 60; kept >= LEAST; ) {
    const end = keepEnd ? Math.floor(kept / 3) : 0;
    const gap = `\n[… ${formatCount(text.length - kept)} characters cut …]\n`;
    const cut = renderWhole({ ...piece, text: head(text, kept - end) + gap + tail(text, end) });
    if (cut.length <= most) return cut;
    kept -= cut.length - most;
  }
  return undefined;
}
