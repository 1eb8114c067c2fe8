import { type BaseMessage, RemoveMessage } from "@langchain/core/messages";
import { type AgentMiddleware, createMiddleware, type ToolRuntime, tool } from "langchain";
import * as z from "zod";
import { keepMessages } from "../journal.ts";
import { endOfLastStep } from "../message.ts";
import { beforeModelCall } from "../model-call.ts";
import { type Conversations, conversationsOf, guardianForWindow, type WindowOptions } from "../options.ts";
import { lastCount, messageOf, ourMessage, withNotesInResults } from "./messages.ts";
import { conversationIdIn, finishRotation, startedRotation, startRotation } from "./rotation.ts";

export type { WindowOptions };

export interface LangChainGuardian extends Conversations {
  /** For `createAgent`. A conversation's id is its `thread_id`. */
  middleware: AgentMiddleware;
}

/** LangGraph's REMOVE_ALL_MESSAGES. It is not imported, since `langchain` brings that package, not the user. */
const ALL = "__remove_all__";

/** A leading underscore keeps a field out of the agent's input and output. */
const stateSchema = z.object({
  _guardianId: z.string().default(""),
  /** Set from the start of a rotation until the state holds its result. */
  _guardianRotation: startedRotation.nullable().default(null),
});

type Runtime = ToolRuntime<typeof stateSchema>;

/**
 * Middleware that comes after ours has not run yet when our `beforeModel` does, and may still redact the newest
 * prompt or tool results. So we leave those messages where it looks for them, and store them in `wrapModelCall`.
 */
export function createGuardian(options: WindowOptions): LangChainGuardian {
  const guardian = guardianForWindow(options);
  const save = async (input: unknown, { state }: Runtime) =>
    (await guardian.save(state._guardianId, (input as { handoff: string }).handoff)).message;
  const recall = (input: unknown, { state }: Runtime) => guardian.recall(state._guardianId, input);

  function keepAnswered(id: string, messages: BaseMessage[]): Promise<unknown> {
    const end = messages.findLastIndex(({ type }) => type === "ai") + 1;
    return keepMessages(guardian, id, messages.map(messageOf), end);
  }

  const middleware = createMiddleware({
    name: "ContextGuardian",
    stateSchema,
    tools: [
      tool(save, { ...guardian.tool, schema: guardian.tool.inputSchema }),
      tool(recall, { ...guardian.recallTool, schema: guardian.recallTool.inputSchema }),
    ],

    beforeAgent: ({ messages }, { configurable }) => ({
      _guardianId: threadOf(configurable) ?? conversationIdIn(messages) ?? crypto.randomUUID(),
    }),

    async beforeModel({ messages: given, _guardianId: id, _guardianRotation: started }) {
      await keepAnswered(id, given);
      const messages = await finishRotation(guardian, id, given, started);
      const seen = messages.map(messageOf);
      const { note, rotation } = await beforeModelCall(guardian, id, seen, lastCount(messages));
      if (rotation) {
        const next = startRotation(id, messages, rotation);
        return { messages: replaceAll(next.messages), _guardianRotation: next.rotation };
      }
      const end = endOfLastStep(seen);
      const next = note ? messages.toSpliced(end, 0, ourMessage(note)) : messages;
      if (started || (note && end < messages.length)) {
        return { messages: replaceAll(next), _guardianRotation: null };
      }
      return note ? { messages: next.slice(-1) } : undefined;
    },

    async wrapModelCall(request, handler) {
      const { messages, _guardianId: id, _guardianRotation: started } = request.state;
      await keepMessages(guardian, id, messages.map(messageOf));
      const sent = withNotesInResults(await finishRotation(guardian, id, request.messages, started));
      return handler({ ...request, messages: sent });
    },

    async afterAgent({ messages, _guardianId: id, _guardianRotation: started }, { configurable }) {
      // Nothing could name this conversation again, and its messages still hold all that was said.
      if (!threadOf(configurable) && !conversationIdIn(messages)) return void (await guardian.forget(id));
      await keepAnswered(id, messages);
      if (!started) return undefined;
      return {
        messages: replaceAll(await finishRotation(guardian, id, messages, started)),
        _guardianRotation: null,
      };
    },
  });

  return { middleware, ...conversationsOf(guardian) };
}

function replaceAll(messages: BaseMessage[]): BaseMessage[] {
  return [new RemoveMessage({ id: ALL }), ...messages];
}

/** An agent that runs inside another inherits its thread, but has a conversation of its own. */
function threadOf({ thread_id, checkpoint_ns }: Record<string, unknown> = {}): string | undefined {
  return thread_id === undefined || String(checkpoint_ns).includes("|") ? undefined : String(thread_id);
}
