import type { Checkpoint } from "../checkpoint/checkpoint.ts";
import { addLines, changeJournal } from "../journal/journal.ts";
import { hashOf, idOf, type Line } from "../journal/line.ts";
import { type JournalPlace, readLines } from "../journal/pages.ts";
import { isOurPrompt } from "../messages/marker.ts";
import type { Mask } from "../secrets/mask.ts";

// Prompts have no ids, and a caller may trim or rewind its history, so they are matched by text and order.

/** How many of the latest prompts the checkpoint remembers, to find their place in a history. */
const REMEMBERED = 4;
/** How far back in a history they are looked for, before all of it is compared with the whole journal. */
const REACH = 40;

type History = NonNullable<Checkpoint["journal"]["history"]>;

/** Adds to a journal those of a conversation's prompts that it does not hold yet. */
export async function keepPrompts(place: JournalPlace, prompts: string[], mask: Mask): Promise<void> {
  if (!prompts.some(isTyped)) return;
  const masked = new Map<string, string>();
  const maskOnce = async (text: string) => {
    const result = masked.get(text) ?? (await mask(text));
    masked.set(text, result);
    return result;
  };
  const hash: Hash = async (text) => hashOf(await maskOnce(text));

  await changeJournal(place, async (checkpoint) => {
    const { history } = checkpoint.journal;
    // The whole journal is read only if the latest prompts do not show where the new ones begin.
    const foundByLatest = history && (await afterLatest(prompts, history, hash));
    const kept = history && foundByLatest ? history.latest : await allHashes(place, checkpoint);
    const added = foundByLatest ?? (await afterKept(prompts.filter(isTyped), kept, hash));

    const [at, lines, hashes] = [Date.now(), [] as Line[], kept.slice(-REMEMBERED)];
    for (const text of added) {
      const id = idOf("prompt", `${at} ${Math.random()}`);
      lines.push({ id, at, kind: "prompt", author: "user", text: await maskOnce(text) });
      hashes.push(await hash(text));
    }
    checkpoint.journal.history = { latest: hashes.slice(-REMEMBERED), length: prompts.length };
    await addLines(place, checkpoint, lines);
  });
}

type Hash = (text: string) => Promise<string>;

/** A caller's history holds our reminders in the user's role too. */
function isTyped(text: string): boolean {
  return !!text.trim() && !isOurPrompt(text);
}

/** The new prompts, if the latest that were kept stand where they stood last time, or near the end. */
async function afterLatest(
  prompts: string[],
  { latest, length }: History,
  hash: Hash,
): Promise<string[] | undefined> {
  const start = Math.max(0, Math.min(length, prompts.length) - REACH);
  const given = prompts.slice(start).filter(isTyped);
  const endsWithLatest = async (end: number) => {
    for (let back = 1; back <= Math.min(end, latest.length); back++) {
      if ((await hash(given[end - back] as string)) !== latest.at(-back)) return false;
    }
    return end > 0;
  };
  if (given.length === 1) return (await endsWithLatest(1)) ? [] : given;
  const lastEnd = prompts.slice(start, length).filter(isTyped).length;
  if (length <= prompts.length && (await endsWithLatest(lastEnd))) return given.slice(lastEnd);
  // The caller has dropped its oldest prompts.
  const least = Math.max(Math.min(length, latest.length, given.length) - 1, given.length - REACH);
  for (let end = given.length; end >= least; end--) if (await endsWithLatest(end)) return given.slice(end);
  return undefined;
}

async function allHashes(place: JournalPlace, checkpoint: Checkpoint): Promise<string[]> {
  return (await readLines(place, checkpoint)).flatMap((line) =>
    line.kind === "prompt" ? hashOf(line.text) : (line.kind === "forgotten" && line.digest) || [],
  );
}

/** The prompts from the first that does not follow the one before it among those kept. */
async function afterKept(given: string[], kept: string[], hash: Hash): Promise<string[]> {
  let from = 0;
  for (const [i, text] of given.entries()) {
    from = kept.indexOf(await hash(text), from) + 1;
    if (from === 0) return given.slice(i);
  }
  // "Yes", "no", "yes": words said again after others are a new order.
  return (await hash(given.at(-1) as string)) === kept.at(-1) ? [] : given.slice(-1);
}
