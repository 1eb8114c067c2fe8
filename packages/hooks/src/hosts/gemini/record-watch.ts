import { marked } from "@context-guardian/core/internal";
import * as z from "zod/mini";
import type { RecordWatch } from "../../pipeline/host.ts";
import { forEachRow } from "../../pipeline/transcript/lines.ts";
import type { AgentContext } from "../../state/context.ts";
import { jsonFile } from "../../state/files.ts";
import { agentPath } from "../../state/folder.ts";

// Gemini CLI shortens old tool results as its history grows, and with them a record that came in one. It writes
// the shortened message to its transcript under the same id, and that is what we watch for.

const schema = () =>
  z.object({
    version: z.literal(1),
    transcript: z.string(),
    /** How far the transcript has been read. */
    offset: z.number(),
    /** The message that holds the record, once the host has written it, and the length of the record in it. */
    holder: z.optional(z.object({ id: z.string(), length: z.number() })),
    cut: z.optional(z.boolean()),
  });
type Watch = z.infer<ReturnType<typeof schema>>;

const END_OF_RECORD = marked("restore", "").trim();

export const recordWatch: RecordWatch = {
  async start(context) {
    const { transcript } = context.session;
    const offset = (await context.system.stat(transcript))?.size ?? 0;
    await fileOf(context).change(() => ({ version: 1, transcript, offset }));
  },

  async takeLoss(context) {
    const isActive = (watch?: Watch): watch is Watch =>
      !!watch && !watch.cut && watch.transcript === context.session.transcript;
    if (!isActive(await fileOf(context).read())) return false;
    // Of parallel hooks, only the one that records the loss reports it.
    let isLost = false;
    await fileOf(context).change((watch) => {
      const next = isActive(watch) ? readOn(watch) : undefined;
      isLost = !!next?.cut;
      return next ?? watch;
    });
    return isLost;
  },
};

function fileOf(context: AgentContext) {
  return jsonFile(context.system, agentPath(context, "record-watch.json"), schema);
}

function readOn(watch: Watch): Watch {
  let { holder, cut } = watch;
  const offset = forEachRow(watch.transcript, watch.offset, (row) => {
    for (const { id, content } of messagesIn(row)) {
      if (typeof id !== "string" || !content) continue;
      const length = recordLength(JSON.stringify(content));
      if (!holder && length) holder = { id, length };
      if (id === holder?.id && length < holder.length) cut = true;
    }
  });
  return { ...watch, offset, holder, cut };
}

/** Only the record is measured, since the host may shorten a command's output and keep what follows it. */
function recordLength(text: string): number {
  const end = text.lastIndexOf(END_OF_RECORD);
  const start = end < 0 ? -1 : text.lastIndexOf("<hook_context>", end);
  return start < 0 ? 0 : end - start;
}

/** A row is a message itself, or an edit that holds new versions of earlier ones. */
function messagesIn(row: unknown): Array<{ id?: unknown; content?: unknown }> {
  const { $patch, $set } = (row ?? {}) as { $patch?: { updates?: unknown }; $set?: { messages?: unknown } };
  return [row, $patch?.updates, $set?.messages].flat().filter((each): each is object => !!each);
}
