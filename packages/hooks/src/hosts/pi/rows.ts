import { type Activity, endsInNoSummary, NO_SUMMARY } from "@context-guardian/core/internal";
import * as z from "zod/mini";
import { anything } from "../../pipeline/transcript/fields.ts";
import { forEachRow, markAtOffset, offsetToRead, parseRow } from "../../pipeline/transcript/lines.ts";
import type { AgentContext } from "../../state/context.ts";
import { withoutCost } from "../shared/in-process/conversation.ts";
import type { Message, PiContext } from "./api.ts";
import { activitiesOf } from "./messages.ts";

/** The summary of the compaction entry by which we rotate. The record follows it in each request. */
export const ROTATION_SUMMARY = "The earlier messages were set aside, to go on in a fresh context.";

const NEWEST_VERSION = 3;

const rowSchema = z.object({
  type: z.string(),
  id: z.string(),
  timestamp: z.string(),
  parentId: z.nullish(z.string()),
  version: z.optional(z.number()),
  parentSession: z.optional(z.string()),
  summary: z.optional(z.string()),
  tokensBefore: z.optional(z.number()),
  customType: z.optional(z.string()),
  content: anything,
  message: z.optional(z.looseObject({ role: z.string(), timestamp: z.number() })),
});

/** `leaf` is the entry that the journal's conversation ends with, and `root` the session's header. */
const cursorSchema = z.object({
  offset: z.number(),
  leaf: z.string(),
  root: z.string(),
  mark: z.optional(z.string()),
});

/** The header, which no other host's transcript has. */
export function isPiRow(row: unknown): boolean {
  const { type, version } = rowSchema.safeParse(row).data ?? {};
  return type === "session" && version !== undefined;
}

export function sessionIdIn(transcript: string): string | undefined {
  let id: string | undefined;
  forEachRow(transcript, 0, (row) => {
    id = rowSchema.safeParse(row).data?.id;
    return "stop";
  });
  return id;
}

export function activitiesOfRow(input: unknown): Activity[] {
  const row = rowSchema.safeParse(input).data;
  if (!row) return [];
  const at = Date.parse(row.timestamp);
  if (row.type === "message" && row.message) return activitiesOf(row.message as Message);
  if (row.type === "custom_message")
    return activitiesOf({ ...row, role: "custom", timestamp: at } as Message);
  if (row.type === "compaction" && row.summary !== ROTATION_SUMMARY) {
    const ours =
      row.summary && endsInNoSummary(row.summary)
        ? [NO_SUMMARY, row.summary.slice(0, -NO_SUMMARY.length)]
        : [];
    return [
      { type: "compaction", at, automatic: true, tokens: row.tokensBefore ?? null },
      ...ours.map((text): Activity => ({ type: "note", at, text })),
    ];
  }
  if (row.type === "session" && (row.version ?? 0) > NEWEST_VERSION)
    return [{ type: "unreadable", at, what: `version ${row.version} of pi's session format` }];
  return [];
}

/**
 * A session is a tree, and /tree can go on from any entry of it. So each entry ends with a `turn`, which gives a
 * rewind something to name.
 * @param live The running session. It knows of a move that no entry shows yet, and may have no file.
 */
export function readSession(
  { session }: AgentContext,
  cursor: string | undefined,
  visit: (activity: Activity) => void,
  live?: PiContext["sessionManager"],
): string {
  const read = cursorSchema.safeParse(parseRow(cursor ?? "")).data ?? { offset: 0, leaf: "", root: "" };
  let forkedAt: number | undefined;
  const goOnFrom = (id: string | null | undefined, at: number) => {
    const after = id ?? read.root;
    // A fork's journal starts as a copy of its parent's, which may go on past the point of the fork.
    if (after !== read.leaf || forkedAt) visit({ type: "rewind", at, after });
    [read.leaf, forkedAt] = [after, undefined];
  };
  const take = (input: unknown) => {
    const row = rowSchema.safeParse(input).data;
    if (!row) return;
    const at = Date.parse(row.timestamp);
    if (row.type === "session") [read.root, forkedAt] = [row.id, row.parentSession ? at : undefined];
    else if (at >= (forkedAt ?? 0)) goOnFrom(row.parentId, at);
    for (const activity of activitiesOfRow(input)) visit(forkedAt ? withoutCost(activity) : activity);
    visit({ type: "turn", at, id: row.id });
    read.leaf = row.id;
  };

  if (live && !session.transcript) {
    const rows = [live.getHeader(), ...live.getEntries()];
    rows.slice(read.offset).forEach(take);
    read.offset = rows.length;
  } else {
    read.offset = forEachRow(session.transcript, offsetToRead(session.transcript, read), take);
    read.mark = markAtOffset(session.transcript, read.offset) ?? read.mark;
  }
  // pi writes no file until the first response.
  if (read.offset) goOnFrom(live ? live.getLeafId() : read.leaf, Date.now());
  return JSON.stringify(read);
}
