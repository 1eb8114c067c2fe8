import { type InProcessHost, inProcessHost } from "../shared/in-process/host.ts";
import type { Client, Message } from "./api.ts";
import { historyInDatabase, past } from "./database.ts";
import { openDialog } from "./dialogs.ts";
import { type History, type HistorySource, readHistory } from "./history.ts";

/** Enough for most checkpoints, so that their cost does not grow with the session. */
const RECENT_MESSAGES = 100;

/** A subagent is a session of its own to opencode. @param client Given inside opencode's process. */
export function opencodeHost(client?: Client): InProcessHost {
  return inProcessHost({
    name: "opencode",
    // Our plugin sets the first.
    variables: { session: "OPENCODE_SESSION_ID", agentShell: ["OPENCODE"] },
    launcher: "opencode --prompt",
    past,
    skipsSummary: "beforeLimit",
    windowSetting: `the model's "limit" in opencode.json`,
    openDialog,
    activitiesSince({ system, session, agent }, cursor, visit) {
      // Starting opencode takes a second, and a session that has ended was read as it ended.
      const isUpToDate = cursor && session.ended;
      const source: HistorySource = async (id, since) =>
        client ? historyFrom(client, id, since) : isUpToDate ? undefined : historyInDatabase(id, system.env);
      return readHistory(source, agent ?? (session.id || session.transcript), cursor, visit);
    },
  });
}

async function historyFrom(client: Client, id: string, since: number): Promise<History | undefined> {
  const { data: session } = await client.session.get({ path: { id } });
  // The user has deleted it.
  if (!session) return undefined;
  const recent = since && !session.revert ? await messagesOf(client, id, RECENT_MESSAGES) : [];
  // The second is looked at, since the first may be a response that is still under way.
  const isEnough = (recent[1]?.info.time.created ?? Infinity) <= since;
  return { session, messages: isEnough ? recent : await messagesOf(client, id) };
}

/** A session's messages, or at least the latest `limit` of them. */
export async function messagesOf(client: Client, id: string, limit?: number): Promise<Message[]> {
  const { data, error } = await client.session.messages({ path: { id }, query: { limit } });
  // The API fails on any list that holds a prompt with a `json_schema` format.
  const messages = data ?? (await historyInDatabase(id, process.env))?.messages;
  if (!messages) throw new Error(`opencode answered: ${JSON.stringify(error)}`);
  return messages;
}
