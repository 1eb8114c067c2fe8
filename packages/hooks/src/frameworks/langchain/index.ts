import { type BaseMessage, HumanMessage, RemoveMessage } from "@langchain/core/messages";
import { type AgentMiddleware, createMiddleware, type ToolRuntime, tool } from "langchain";
import * as z from "zod";
import { beforeModelCall } from "../conversation.ts";
import { type Conversations, guardianForWindow, type WindowOptions } from "../options.ts";
import { lastCount, messageOf } from "./messages.ts";

export type { WindowOptions };

export interface LangChainGuardian extends Conversations {
  /** For `createAgent`. A conversation's id is its `thread_id`. */
  middleware: AgentMiddleware;
}

/** LangGraph's REMOVE_ALL_MESSAGES. It is not imported, since `langchain` brings that package, not the user. */
const ALL = "__remove_all__";
/** How the id of a fresh context's first message begins. The conversation's id follows. */
const OPENING = "context-guardian:";

/** A leading underscore keeps a field out of the agent's input and output. */
const stateSchema = z.object({ _guardianId: z.string().default("") });

export function createGuardian(options: WindowOptions): LangChainGuardian {
  const guardian = guardianForWindow(options);
  const { name, description, inputSchema } = guardian.tool;
  const save = async (input: unknown, { state }: ToolRuntime<typeof stateSchema>) =>
    (await guardian.save(state._guardianId, (input as { handoff: string }).handoff)).message;

  const middleware = createMiddleware({
    name: "ContextGuardian",
    stateSchema,
    tools: [tool(save, { name, description, schema: inputSchema })],

    beforeAgent: ({ messages }, { configurable }) => ({
      _guardianId: threadOf(configurable) ?? continuedBy(messages) ?? crypto.randomUUID(),
    }),

    async beforeModel({ messages, _guardianId: id }) {
      const { note, fresh } = await beforeModelCall(
        guardian,
        id,
        messages.map(messageOf),
        lastCount(messages),
      );
      if (note) return { messages: [ours(note)] };
      if (!fresh) return undefined;
      return {
        messages: [
          new RemoveMessage({ id: ALL }),
          ...messages.slice(0, fresh.keepFrom).filter(({ type }) => type === "system"),
          ours(fresh.opening, OPENING + id),
          ...messages.slice(fresh.keepFrom),
        ],
      };
    },

    async afterAgent({ messages, _guardianId: id }, { configurable }) {
      // Nothing could name this conversation again, and its messages still hold all that was said.
      if (!threadOf(configurable) && !continuedBy(messages)) await guardian.forget(id);
    },
  });

  return { middleware, status: guardian.status, forget: guardian.forget };
}

function ours(content: string, id?: string): HumanMessage {
  return new HumanMessage({ id, content, additional_kwargs: { lc_source: "context-guardian" } });
}

/** An agent that runs inside another inherits its thread, but has a conversation of its own. */
function threadOf({ thread_id, checkpoint_ns }: Record<string, unknown> = {}): string | undefined {
  return thread_id === undefined || String(checkpoint_ns).includes("|") ? undefined : String(thread_id);
}

/** With no thread, the caller carries the conversation on by passing its messages back. */
function continuedBy(messages: BaseMessage[]): string | undefined {
  return messages.find(({ id }) => id?.startsWith(OPENING))?.id?.slice(OPENING.length);
}
