import type { Mask } from "../secrets/mask.ts";
import { formatCount } from "../text.ts";
import type { JournalEntry } from "./entry.ts";
import { addLines, changeJournal } from "./journal.ts";
import { idOf } from "./line.ts";
import { type JournalPlace, readLines } from "./pages.ts";
import { entriesIn, replay } from "./replay.ts";

/** The most characters of pins, so that all fit whole in any host's record. The agent's have their own, smaller limit. */
const MAX_PINS = { user: 4000, agent: 1000 };
/** What a pin's label and fence take in a record. */
const LABEL = 50;

/** Adds a line that every later record opens with. Pinning the same text again changes nothing. */
export async function addPin(
  place: JournalPlace,
  given: string,
  author: "user" | "agent",
  mask: Mask,
): Promise<JournalEntry> {
  const text = await mask(given.trim());
  if (!text) throw new RangeError("A pin needs some text.");
  let pin!: JournalEntry;
  await changeJournal(place, async (checkpoint) => {
    const entries = entriesIn(replay(await readLines(place, checkpoint)).lines);
    const pins = entries.filter((entry) => entry.kind === "pin" && entry.author === author);
    const at = Date.now();
    const line = { id: idOf("pin", `${at} ${author} ${text}`), at, kind: "pin", author, text } as const;
    pin = pins.find((known) => known.text === text) ?? { ...line, context: entries.at(-1)?.context ?? 1 };
    if (pins.includes(pin)) return;
    const free = pins.reduce((left, known) => left - known.text.length - LABEL, MAX_PINS[author] - LABEL);
    if (text.length > free) {
      throw new RangeError(
        `Nothing was pinned: the text has ${formatCount(text.length)} characters, and there is room for ${formatCount(Math.max(0, free))}. Shorten it, or forget an earlier pin.`,
      );
    }
    await addLines(place, checkpoint, [line]);
  });
  return pin;
}
