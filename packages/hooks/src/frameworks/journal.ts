import type { ConversationEvent } from "@context-guardian/core";
import { type HistoryMessage, keepHistory } from "@context-guardian/core/internal";
import { asText, type Message } from "./message.ts";
import type { AdapterGuardian } from "./options.ts";

/**
 * Brings the journal up to date with the messages before `end`. Returns whether the caller has rewound its
 * history, or started it again.
 */
export function keepMessages(
  guardian: AdapterGuardian,
  id: string,
  messages: Message[],
  end: number = messages.length,
): Promise<boolean> {
  const ourTools = [guardian.tool.name, guardian.recallTool.name];

  function eventsOf({ reply, results }: Message, index: number): ConversationEvent[] {
    const runs = results.flatMap(({ id, output, failed }): ConversationEvent[] => {
      const call = findCall(messages, index, id);
      if (!call || ourTools.includes(call.tool)) return [];
      return [
        { type: "tool", id, tool: call.tool, input: asText(call.input), output: asText(output), failed },
      ];
    });
    return reply ? [{ type: "reply", text: reply }, ...runs] : runs;
  }

  const history = messages.map(
    (message, index): HistoryMessage => ({
      role: message.role,
      prompt: message.prompt,
      reply: message.reply,
      key: message.role === "user" ? undefined : (message.id ?? message.results[0]?.id),
      events: () => eventsOf(message, index),
    }),
  );
  return keepHistory(guardian.journalOf(id), history, end);
}

/** Searches backwards, since some providers use the same call ids at every step. */
function findCall(messages: Message[], from: number, id: string): Message["calls"][number] | undefined {
  for (let i = from; i >= 0; i--) {
    const call = messages[i]?.calls.find((each) => each.id === id);
    if (call) return call;
  }
  return undefined;
}
