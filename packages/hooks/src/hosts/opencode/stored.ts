import type { Message } from "./api.ts";
import { isSummary } from "./messages.ts";

type Info = Message["info"];

/**
 * Tells opencode's own messages from those that other plugins add to a request, and knows of those that they drop.
 * To ask opencode would cost more than the rest of a step, so it is asked once, and then its events are followed.
 */
export interface StoredMessages {
  set(info: Info): void;
  remove(sessionId: string, messageId: string): void;
  removeSession(sessionId: string): void;
  /** From the latest summary to the request's last stored message. One that the request lacks has no parts. */
  behind(sessionId: string, request: Message[]): Promise<Message[]>;
}

export function storedMessages(
  fetchAll: (sessionId: string) => Promise<Message[]>,
  report: (error: unknown) => Promise<undefined>,
): StoredMessages {
  const sessions = new Map<string, Map<string, Info>>();

  async function load(id: string, request: Message[]): Promise<Map<string, Info>> {
    const known = sessions.get(id);
    // Another opencode may have compacted the session.
    if (known && !request.some((message) => isSummary(message) && !known.has(message.info.id))) return known;
    const meanwhile = new Map<string, Info>();
    sessions.set(id, meanwhile);
    const all = await fetchAll(id).catch(async (error) => (await report(error)) ?? request);
    const infos = new Map([...all.map(({ info }) => [info.id, info] as const), ...meanwhile]);
    sessions.set(id, infos);
    return infos;
  }

  return {
    set: (info) => void sessions.get(info.sessionID)?.set(info.id, info),
    remove: (sessionId, messageId) => void sessions.get(sessionId)?.delete(messageId),
    removeSession: (sessionId) => void sessions.delete(sessionId),
    async behind(id, request) {
      const infos = [...(await load(id, request)).values()];
      // Of two with one id, the later is a plugin's copy.
      const sent = new Map(request.toReversed().map((message) => [message.info.id, message]));
      const from = infos.findLastIndex((info) => isSummary({ info }));
      return infos
        .slice(Math.max(0, from), infos.findLastIndex((info) => sent.has(info.id)) + 1)
        .map((info) => sent.get(info.id) ?? { info, parts: [] });
    },
  };
}
