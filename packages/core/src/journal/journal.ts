import type { Activity } from "../checkpoint/activity.ts";
import { type Checkpoint, emptyCheckpoint, openCheckpoint } from "../checkpoint/checkpoint.ts";
import { summarise } from "../checkpoint/summary.ts";
import type { Mask } from "../secrets/mask.ts";
import { type Store, update } from "../store.ts";
import type { JournalEntry } from "./entry.ts";
import { createIntake } from "./intake.ts";
import { addToSizes } from "./limits.ts";
import { formatLines, type Line, mapTexts } from "./line.ts";
import { checkpointCell, closePage, type JournalPlace, PAGE, readLines, trimIfTooLarge } from "./pages.ts";
import { entriesIn, replay } from "./replay.ts";

const RECENT_TURNS = 200;

/** The entries of a stored journal that have not been taken back or forgotten, in order. */
export async function readJournal(store: Store, key: string): Promise<JournalEntry[]> {
  const checkpoint = openCheckpoint(await store.read(key, "checkpoint"));
  return entriesIn(replay(await readLines({ store, key }, checkpoint)).lines);
}

/** The entries that a conversation gives. Nothing is stored. */
export async function journalOf(activities: Iterable<Activity>, mask: Mask): Promise<JournalEntry[]> {
  const intake = createIntake(emptyCheckpoint());
  for (const activity of activities) intake.add(activity);
  return entriesIn(replay(await maskLines(intake.lines(), mask)).lines);
}

export async function maskLines(lines: Line[], mask: Mask): Promise<Line[]> {
  const masked: Line[] = [];
  for (const line of lines) masked.push(await mapTexts(line, mask));
  return masked;
}

/** Changes a stored checkpoint atomically. If another writer gets there first, `change` runs again. */
export async function changeJournal(
  place: JournalPlace,
  change: (checkpoint: Checkpoint) => unknown,
  open: (stored: string | undefined) => Checkpoint | Promise<Checkpoint> = openCheckpoint,
): Promise<Checkpoint> {
  let checkpoint!: Checkpoint;
  await update(checkpointCell(place), async (stored) => {
    checkpoint = await open(stored);
    await change(checkpoint);
    return JSON.stringify(checkpoint);
  });
  if (checkpoint.journal.latest.length >= PAGE) await closePage(place, checkpoint);
  await trimIfTooLarge(place, checkpoint);
  return checkpoint;
}

/** Adds lines to a checkpoint in memory. The pages are read only if the new lines may undo earlier ones. */
export async function addLines(place: JournalPlace, checkpoint: Checkpoint, added: Line[]): Promise<void> {
  const { journal } = checkpoint;
  const forgotten = new Set(journal.forgotten);
  const lines = added.filter(({ id, kind }) => kind === "forgotten" || !forgotten.has(id));
  const parents = new Set(journal.parents);
  let undoes = false;
  for (const line of lines) {
    addToSizes(journal.sizes, line);
    if (line.kind === "turn" && line.parent) {
      undoes ||= parents.has(line.parent);
      parents.add(line.parent);
    }
    // A copied line goes in front of the others, and a new goal replaces the last.
    undoes ||=
      !!line.from ||
      line.kind === "rewind" ||
      line.kind === "goalCleared" ||
      (line.kind === "prompt" && line.via === "goal");
  }
  journal.parents = [...parents].slice(-RECENT_TURNS);
  journal.latest += formatLines(lines);
  if (undoes) await summariseAgain(place, checkpoint);
  else Object.assign(checkpoint, summarise(lines, checkpoint));
}

export async function summariseAgain(place: JournalPlace, checkpoint: Checkpoint): Promise<void> {
  Object.assign(checkpoint, summarise(replay(await readLines(place, checkpoint)).lines));
}

/** Adds what happened in a conversation that has no transcript. An id that is given twice gives one entry. */
export async function appendActivities(
  store: Store,
  key: string,
  activities: Activity[],
  mask: Mask,
): Promise<void> {
  if (activities.length)
    await changeJournal({ store, key }, (checkpoint) =>
      addActivities({ store, key }, checkpoint, activities, mask),
    );
}

/** As `appendActivities`, to a checkpoint in memory. */
export async function addActivities(
  place: JournalPlace,
  checkpoint: Checkpoint,
  activities: Activity[],
  mask: Mask,
): Promise<void> {
  const intake = createIntake(checkpoint);
  for (const activity of activities) intake.add(activity);
  await addLines(place, checkpoint, await maskLines(intake.lines(), mask));
  await mapOpenCalls(checkpoint, mask);
}

/** Applies `change` to each text of the calls that await their result. */
export async function mapOpenCalls({ open }: Checkpoint, change: Mask): Promise<void> {
  for (const call of open) {
    call.command &&= await change(call.command);
    call.input &&= await change(call.input);
    if (call.agent) call.agent.description = await change(call.agent.description);
  }
}
