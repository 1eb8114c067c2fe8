// How new lines are made and put into a head. Nothing here writes to the store.

import { openSnapshot } from "../dispatch.ts";
import type { Mask } from "../secrets/mask.ts";
import { CorruptError } from "../stored.ts";
import type { Activity } from "./activity.ts";
import type { JournalHead } from "./head.ts";
import { createIntake } from "./intake.ts";
import { addToSizes } from "./limits.ts";
import { formatLines, idOf, type Line } from "./line.ts";
import type { Place } from "./pages.ts";
import { summarise } from "./summary.ts";

const RECENT_TURNS = 200;

/**
 * Passes to `visit`, in order, what has happened since the head's `cursor`, and returns the cursor to go on from.
 * The head is kept up to date meanwhile.
 */
export type Conversation = (
  head: JournalHead,
  visit: (activity: Activity) => void,
) => Promise<string | undefined>;

/** The lines for what has happened since the head's cursor, and for a handoff that was saved. None is masked yet. */
export async function readNewLines(
  place: Place,
  head: JournalHead,
  conversation: Conversation | undefined,
  prompter?: "user" | "launcher",
): Promise<Line[]> {
  const intake = createIntake(head, prompter);
  let handoff = await newHandoff(place, head);
  let isFirst = head.cursor === null;
  const cursor = await conversation?.(head, (activity) => {
    // A head that was migrated has its tallies counted again.
    if (isFirst) Object.assign(head, { tools: {}, counts: [], open: [] });
    isFirst = false;
    // A handoff takes its place in time, so that it is taken back with the turn that wrote it.
    if (handoff?.at && activity.at > handoff.at) {
      intake.addLine(handoff);
      handoff = undefined;
    }
    intake.add(activity);
  });
  if (handoff) intake.addLine(handoff);
  head.cursor = cursor ?? head.cursor;
  return intake.lines();
}

/** The line for the handoff that the machine accepted last, unless the journal has it. The head notes that it does. */
async function newHandoff({ store, key }: Place, { journal }: JournalHead): Promise<Line | undefined> {
  // A save writes the text before the snapshot, so in this order a new time never comes with an old text.
  const { at, digest } = lastSaveIn(await store.read(key, "snapshot")) ?? { at: 0, digest: "" };
  const text = await store.read(key, "handoff");
  const id = idOf("handoff", `${at} ${digest}`);
  if (!text || id === journal.handoff || (!at && journal.handoff)) return undefined;
  journal.handoff = id;
  return { id, at, kind: "handoff", author: "agent", text };
}

function lastSaveIn(snapshot: string | undefined) {
  try {
    return openSnapshot(snapshot).memory.lastSave;
  } catch (error) {
    if (error instanceof CorruptError) return null;
    throw error;
  }
}

/** Adds lines that are ready to be stored. The summary follows them, or is marked if they may undo earlier lines. */
export function addLines(head: JournalHead, lines: Line[]): void {
  const { journal } = head;
  const parents = new Set(journal.parents);
  for (const line of lines) {
    addToSizes(journal.sizes, line);
    if (journal.newestAt !== undefined) journal.newestAt = Math.max(journal.newestAt, line.at);
    const parent = line.kind === "turn" ? line.parent : undefined;
    const isGoal = line.kind === "goalCleared" || (line.kind === "prompt" && line.via === "goal");
    if (isGoal || line.kind === "rewind" || (parent && parents.has(parent))) head.isStale = true;
    if (parent) parents.add(parent);
  }
  journal.parents = [...parents].slice(-RECENT_TURNS);
  journal.latest += formatLines(lines);
  Object.assign(head, summarise(lines, head));
}

/** Applies `change` to the texts that a head holds and no line does: the last error, and the calls that are open. */
export async function mapHeadTexts(head: JournalHead, change: Mask): Promise<void> {
  head.apiError &&= await change(head.apiError);
  for (const call of head.open) {
    call.command &&= await change(call.command);
    call.input &&= await change(call.input);
    if (call.agent) call.agent.description = await change(call.agent.description);
  }
}
