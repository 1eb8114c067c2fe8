import { formatCount } from "../text.ts";
import type { Lasting } from "./head.ts";
import { idOf, type Line } from "./line.ts";

export type Pin = Lasting["pins"][number];

/** The most characters of pins, so that all fit whole in any host's record. The agent's have their own, smaller limit. */
const MAX_PINS = { user: 4000, agent: 1000 };
/** What a pin's label takes in a record. */
const LABEL = 50;

/** The pin with this text: one of `pins`, or a new one if there is room for it. */
export function pinFor(pins: Pin[], text: string, author: keyof typeof MAX_PINS): Pin {
  if (!text) throw new RangeError("A pin needs some text.");
  const own = pins.filter((pin) => pin.author === author);
  const known = own.find((pin) => pin.text === text);
  const free = own.reduce((left, pin) => left - pin.text.length - LABEL, MAX_PINS[author] - LABEL);
  if (!known && text.length > free) {
    throw new RangeError(
      `Nothing was pinned: the text has ${formatCount(text.length)} characters, and there is room for ${formatCount(Math.max(0, free))}. Shorten it, or forget an earlier pin.`,
    );
  }
  const at = Date.now();
  return known ?? { id: idOf("pin", `${at} ${author} ${text}`), at, author, text };
}

export function pinsIn(lines: Line[]): Pin[] {
  return lines.flatMap((line) => {
    const { id, at } = line;
    return line.kind === "pin" ? { id, at, author: line.author as Pin["author"], text: line.text } : [];
  });
}

/** Puts each pin among the lines, where it was made. */
export function withPins(lines: Line[], pins: Pin[]): Line[] {
  const merged = [...lines];
  for (const pin of pins)
    merged.splice(merged.findLastIndex(({ at }) => at && at <= pin.at) + 1, 0, { ...pin, kind: "pin" });
  return merged;
}
