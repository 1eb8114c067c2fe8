import { openCheckpoint } from "../checkpoint/checkpoint.ts";
import { isOurPrompt } from "../messages/marker.ts";
import type { Mask } from "../secrets/mask.ts";
import { type Cell, update } from "../store.ts";

/** Adds to a checkpoint those of a conversation's prompts that it does not hold yet. */
export async function keepPrompts(cell: Cell, prompts: string[], mask: Mask): Promise<void> {
  // A caller's history holds our reminders in the user's role too.
  const typed = prompts.filter((text) => text.trim() && !isOurPrompt(text));
  if (!typed.length) return;
  const masked = await Promise.all(typed.map((text) => mask(text)));
  await update(cell, (stored) => {
    const checkpoint = openCheckpoint(stored);
    const kept = checkpoint.prompts.map(({ text }) => text);
    for (const text of newAmong(masked, kept)) checkpoint.prompts.push({ at: Date.now(), text });
    return JSON.stringify(checkpoint);
  });
}

/** Prompts have no ids, and a caller may trim or rewind its history, so they are matched by text and order. */
function newAmong(given: string[], kept: string[]): string[] {
  let from = 0;
  const firstNew = given.findIndex((text) => {
    from = kept.indexOf(text, from) + 1;
    return from === 0;
  });
  if (firstNew >= 0) return given.slice(firstNew);
  // "Yes", "no", "yes": words said again after others are a new order.
  return given.at(-1) === kept.at(-1) ? [] : given.slice(-1);
}
