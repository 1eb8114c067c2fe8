import type { Activity } from "@context-guardian/core/internal";
import * as z from "zod/mini";
import { parseRow } from "../../pipeline/transcript/lines.ts";
import { keyOf, withoutCost } from "../shared/in-process/conversation.ts";
import type { Message, SessionInfo } from "./api.ts";
import { activitiesOf, isSummary, opencodeFormat } from "./messages.ts";

/** A session's messages in order of time, compacted ones too. */
export interface History {
  session: Pick<SessionInfo, "id" | "time" | "revert">;
  messages: Message[];
}

/** Gives at least the messages after `since` and the one before them. Undefined if it has nothing to add. */
export type HistorySource = (sessionId: string, since: number) => Promise<History | undefined>;

/** The time of the newest message ever read, and the message that the journal's conversation now ends with. */
const cursorSchema = z.object({ newest: z.number(), leaf: z.string() });

/**
 * An undo deletes messages and leaves no trace, so it is found by what is missing. Each message ends with a
 * `turn`, which gives a rewind something to name.
 */
export async function readHistory(
  source: HistorySource,
  id: string,
  cursor: string | undefined,
  visit: (activity: Activity) => void,
): Promise<string | undefined> {
  const read = cursorSchema.safeParse(parseRow(cursor ?? "")).data ?? { newest: 0, leaf: "" };
  const history = await source(id, read.newest);
  if (!history) return cursor;
  const { time } = history.session;
  const messages = finishedMessages(history);

  if (!read.leaf) visit({ type: "turn", at: time.created, id });
  // A fork's messages are older than it is. Its journal starts as a copy of its parent's, which may go on past them.
  const isOld = ({ info }: Message) => info.time.created <= (read.newest || time.created - 1);
  const lastOld = messages.findLastIndex(isOld);
  const take = (from: number, to: number) => {
    for (const [offset, message] of messages.slice(from, to).entries()) {
      const at = message.info.time.created;
      for (const activity of activitiesAt(messages, from + offset))
        visit(at < time.created ? withoutCost(activity) : activity);
      visit({ type: "turn", at, id: keyOf(opencodeFormat, message) });
      read.newest = Math.max(read.newest, at);
    }
  };
  const keyAt = (index: number) => (messages[index] ? keyOf(opencodeFormat, messages[index]) : id);

  if (!read.newest) take(0, lastOld + 1);
  if (keyAt(lastOld) !== (read.leaf || id))
    visit({
      type: "rewind",
      at: messages[lastOld + 1]?.info.time.created ?? Date.now(),
      after: keyAt(lastOld),
    });
  take(lastOld + 1, messages.length);
  return JSON.stringify({ newest: read.newest, leaf: keyAt(messages.length - 1) });
}

/** Leaves out what has been undone, and a response that is still under way with whatever is queued behind it. */
function finishedMessages({ session, messages }: History): Message[] {
  const undone = messages.findIndex(({ info }) => info.id === session.revert?.messageID);
  const kept = undone < 0 ? messages : messages.slice(0, undone);
  const latest = kept.findLastIndex(({ info }) => info.role === "assistant");
  return latest < 0 || kept[latest]?.info.time.completed ? kept : kept.slice(0, latest);
}

function activitiesAt(messages: Message[], index: number): Activity[] {
  const compactionAt = (at: number) => messages[at]?.parts.find(({ type }) => type === "compaction");
  const message = messages[index] as Message;
  if (isSummary(message)) {
    const automatic = compactionAt(index - 1)?.auto ?? true;
    const { created: at, completed = at } = message.info.time;
    return [{ type: "compaction", at, automatic, tokens: null, took: completed - at }];
  }
  const activities = activitiesOf(message);
  if (!compactionAt(index - 2)?.overflow) return activities;
  // After the provider refused a request as too long, opencode stores the last prompt a second time.
  const promptIn = (found: Activity[]) => found.find((activity) => activity.type === "prompt")?.text;
  const earlier = messages.slice(0, index - 2).findLast(({ info }) => info.role === "user");
  const isRepeat =
    message.info.role === "user" && earlier && promptIn(activitiesOf(earlier)) === promptIn(activities);
  return isRepeat ? [] : activities;
}
