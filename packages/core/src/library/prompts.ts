import type { Checkpoint } from "../checkpoint/checkpoint.ts";
import { addLines, changeJournal } from "../journal/journal.ts";
import { hashOf, idOf, type Line } from "../journal/line.ts";
import { type JournalPlace, readLines } from "../journal/pages.ts";
import { isOurPrompt } from "../messages/marker.ts";
import type { Mask } from "../secrets/mask.ts";

// Prompts have no ids, and a caller may trim or rewind its history, so they are matched by text and order.

/** How many of the latest prompts the checkpoint remembers, to find their place in a history. */
const REMEMBERED = 4;
/** How far from a history's end they are looked for, before the whole journal is read instead. */
const REACH = 20;

type HashAt = (index: number) => Promise<string>;

/** Adds to a journal those of a conversation's prompts that it does not hold yet. */
export async function keepPrompts(place: JournalPlace, prompts: string[], mask: Mask): Promise<void> {
  // A caller's history holds our reminders in the user's role too.
  const given = prompts.filter((text) => text.trim() && !isOurPrompt(text));
  if (!given.length) return;
  const masked: string[] = [];
  const maskedAt = async (index: number) => (masked[index] ??= await mask(given[index] as string));
  const hashAt: HashAt = async (index) => hashOf(await maskedAt(index));

  await changeJournal(place, async (checkpoint) => {
    const { history } = checkpoint.journal;
    const known = history && (await afterLatest(history, given.length, hashAt));
    const kept = history && known !== undefined ? history.latest : await allHashes(place, checkpoint);
    const first = known ?? (await afterKept(kept, given.length, hashAt));

    const [at, lines, hashes] = [Date.now(), [] as Line[], kept.slice(-REMEMBERED)];
    for (let i = first; i < given.length; i++) {
      const id = idOf("prompt", `${at} ${Math.random()}`);
      lines.push({ id, at, kind: "prompt", author: "user", text: await maskedAt(i) });
      hashes.push(await hashAt(i));
    }
    checkpoint.journal.history = { latest: hashes.slice(-REMEMBERED), length: given.length };
    await addLines(place, checkpoint, lines);
  });
}

/** The index of the first new prompt, if the latest that were kept stand near the end of those given. */
async function afterLatest(
  history: { latest: string[]; length: number },
  count: number,
  hashAt: HashAt,
): Promise<number | undefined> {
  const endsWithLatest = async (end: number) => {
    for (let back = 1; back <= Math.min(end, history.latest.length); back++) {
      if ((await hashAt(end - back)) !== history.latest.at(-back)) return false;
    }
    return true;
  };
  if (count === 1) return (await endsWithLatest(1)) ? 1 : 0;
  if (history.length <= count && (await endsWithLatest(history.length))) return history.length;
  const least = Math.max(Math.min(history.length, history.latest.length, count) - 1, count - REACH, 1);
  for (let end = count; end >= least; end--) if (await endsWithLatest(end)) return end;
  return undefined;
}

async function allHashes(place: JournalPlace, checkpoint: Checkpoint): Promise<string[]> {
  return (await readLines(place, checkpoint)).flatMap((line) =>
    line.kind === "prompt" ? hashOf(line.text) : (line.kind === "forgotten" && line.digest) || [],
  );
}

/** The index of the first given prompt that does not follow the one before it among those kept. */
async function afterKept(kept: string[], count: number, hashAt: HashAt): Promise<number> {
  for (let [i, from] = [0, 0]; i < count; i++) {
    from = kept.indexOf(await hashAt(i), from) + 1;
    if (from === 0) return i;
  }
  // "Yes", "no", "yes": words said again after others are a new order.
  return (await hashAt(count - 1)) === kept.at(-1) ? count : count - 1;
}
