// A secret is known by its shape or its name. Once it has been, its value is masked wherever else it stands.
import { asShown, MASK, type Mask } from "../secrets/mask.ts";
import { isDistinctive, maskedValues } from "../secrets/masked-values.ts";
import { mapHeadTexts } from "./additions.ts";
import { valueReplacer, withFingerprints } from "./fingerprints.ts";
import { FORGOTTEN, type Forgotten, scrubLine } from "./forget.ts";
import type { JournalHead } from "./head.ts";
import { type Line, mapTexts } from "./line.ts";

/** What is kept out of a journal. */
export interface Cleaning {
  /** Applied to every text before it is stored. */
  mask: Mask;
  /** False for a draft that is read only for its figures. */
  masks: boolean;
  /** What was forgotten in other journals, and must stay out of this one too. */
  forgottenElsewhere?(): Promise<Forgotten>;
}

/** How many values a journal remembers. A command that prints thousands must leave room for what is said later. */
const MAX_VALUES = { fromCommands: 300, inAll: 1000 };

/** Takes out of new lines, and of the head's own texts, all that must not be stored. */
export async function cleanLines(options: Cleaning, head: JournalHead, lines: Line[]): Promise<Line[]> {
  if (!lines.length && !head.open.length && !head.apiError) return lines;
  const { withdrawn, erased } = await forgottenIn(options, head);
  const [gone, erase] = [new Set(withdrawn), eraserOf(erased)];
  await mapHeadTexts(head, erase);
  const kept: Line[] = [];
  for (const line of lines.filter(({ id }) => !gone.has(id)))
    kept.push(erased.length ? await scrubLine(line, erase) : line);
  return options.masks ? maskLines(head, kept, options.mask) : kept;
}

/** A text as the journal with this head would store it. */
export async function cleanText(options: Cleaning, head: JournalHead, text: string): Promise<string> {
  const erase = eraserOf((await forgottenIn(options, head)).erased);
  return valueReplacer(head.lasting.masked, MASK)(await options.mask(erase(text)));
}

/** It reads a text as it is shown, since a colour code can split a value. */
function eraserOf(erased: Forgotten["erased"]): (text: string) => string {
  const replace = valueReplacer(erased, FORGOTTEN);
  return (text) => replace(asShown(text));
}

async function forgottenIn(options: Cleaning, { lasting }: JournalHead): Promise<Forgotten> {
  const { withdrawn = [], erased = [] } = (await options.forgottenElsewhere?.()) ?? {};
  return { withdrawn: [...lasting.withdrawn, ...withdrawn], erased: [...lasting.erased, ...erased] };
}

/** Masks lines, and the head's own texts. The head remembers the values that were masked. */
export async function maskLines(head: JournalHead, lines: Line[], mask: Mask): Promise<Line[]> {
  const { lasting } = head;
  const found = new Set<string>();
  const remembering = (most: number) => async (given: string) => {
    const text = asShown(given);
    const masked = await mask(text);
    for (const value of masked === text ? [] : maskedValues(text, masked)) {
      if (lasting.masked.length + found.size >= most) break;
      // A vendor's token is known anywhere by its shape.
      if (isDistinctive(value) && !found.has(value) && (await mask(value)) === value) found.add(value);
    }
    return masked;
  };
  const { fromCommands, inAll } = MAX_VALUES;
  const masked: Line[] = [];
  for (const line of lines)
    masked.push(await mapTexts(line, remembering(line.kind === "command" ? fromCommands : inAll)));
  await mapHeadTexts(head, remembering(fromCommands));
  lasting.masked = withFingerprints(lasting.masked, [...found]);
  return maskKnownValues(head, masked);
}

/** Masks the values that the head remembers, in lines and in its own texts. */
export async function maskKnownValues(head: JournalHead, lines: Line[]): Promise<Line[]> {
  if (!head.lasting.masked.length) return lines;
  const replace = valueReplacer(head.lasting.masked, MASK);
  await mapHeadTexts(head, replace);
  return Promise.all(lines.map((line) => mapTexts(line, replace)));
}
