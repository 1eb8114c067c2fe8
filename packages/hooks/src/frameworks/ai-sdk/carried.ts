// A store may not outlive its process, but the caller's history does. So the messages that a call adds to that
// history carry the reminders and the place of each rotation, under a provider's name that no provider has.
import type { ModelMessage } from "ai";
import * as z from "zod/mini";
import { isRecord, type Notes } from "../../pipeline/notes/notes.ts";
import { keepMessages } from "../journal.ts";
import { toolRunsIn } from "../message.ts";
import type { AdapterGuardian } from "../options.ts";
import { withUnseenResults } from "../rotation.ts";
import { messageOf } from "./messages.ts";
import { aiSdkFormat, viewOf } from "./view.ts";

/** One with no text is a rotation. Its record can be written again from the history, so it is not copied there. */
const carriedSchema = z.array(z.object({ after: z.string(), text: z.string() }));

function carriedIn(history: ModelMessage[]): z.infer<typeof carriedSchema> {
  return history.flatMap(({ providerOptions }) => {
    const notes = providerOptions?.contextGuardian?.notes;
    return (notes && carriedSchema.safeParse(notes).data) || [];
  });
}

/** Puts on the latest step's results what the history does not carry yet. The SDK keeps several `copies` of them. */
export function carry(view: Notes, history: ModelMessage[], copies: Array<ModelMessage | undefined>): void {
  const carried = new Set(carriedIn(history).map(({ after }) => after));
  const notes = view.notes
    .map((note) => ({ after: note.place?.after ?? "", text: isRecord(note) ? "" : note.text }))
    .filter(({ after }) => !carried.has(after));
  for (const message of notes.length ? copies : []) {
    if (message?.role === "tool")
      message.providerOptions = { ...message.providerOptions, contextGuardian: { notes } };
  }
}

/** For a conversation of which the store has no view: goes through its handoffs and its last rotation once more. */
export async function recoverView(
  guardian: AdapterGuardian,
  id: string,
  history: ModelMessage[],
): Promise<Notes | undefined> {
  const carried = carriedIn(history).filter(({ after }) => aiSdkFormat.indexOf(history, after) >= 0);
  if (!carried.length) return undefined;
  const rotation = carried.findLastIndex(({ text }) => !text);
  const after = carried[rotation]?.after;
  if (!after) return viewOf(undefined, carried);

  const whole = history.map(messageOf);
  const ended = whole.slice(0, aiSdkFormat.indexOf(history, after) + 1);
  for (const [index, { calls }] of ended.entries()) {
    const handoff = calls.findLast(({ tool }) => tool === guardian.tool.name)?.input as { handoff: string };
    if (!handoff) continue;
    await keepMessages(guardian, id, whole, index + 1);
    await guardian.save(id, handoff.handoff);
  }
  await keepMessages(guardian, id, whole, ended.length);
  const text = await withUnseenResults(guardian, id, {
    record: await guardian.reset(id),
    lastStep: toolRunsIn(ended.slice(ended.findLastIndex(({ role }) => role === "assistant"))) ?? [],
    tokens: guardian.limit,
  });
  return viewOf({ after, text }, carried.slice(rotation + 1));
}
