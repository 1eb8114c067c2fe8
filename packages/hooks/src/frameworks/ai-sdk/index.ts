import { memoryStore } from "@context-guardian/core";
import { cellOf, update } from "@context-guardian/core/internal";
import { jsonSchema, type LanguageModelUsage, type ModelMessage, type Tool, tool } from "ai";
import { beforeModelCall } from "../conversation.ts";
import { type Conversations, guardianForWindow, type WindowOptions } from "../options.ts";
import { messageOf } from "./messages.ts";
import { applyView, insertAt, openView, type View } from "./view.ts";

export type { WindowOptions };

/** Give both to `generateText`, `streamText` or a `ToolLoopAgent`. */
export interface Conversation {
  tools: Record<string, Tool<{ handoff: string }, string>>;
  prepareStep(step: {
    messages: ModelMessage[];
    steps: Array<{ usage: LanguageModelUsage }>;
  }): Promise<{ messages: ModelMessage[] }>;
}

export interface AiSdkGuardian extends Conversations {
  /** Calls with one id continue one conversation, in any process that shares the store. */
  conversation(id: string): Conversation;
}

export function createGuardian(options: WindowOptions): AiSdkGuardian {
  const store = options?.store ?? memoryStore();
  const guardian = guardianForWindow({ ...options, store });
  const { name, description, inputSchema } = guardian.tool;

  const conversation = (id: string): Conversation => ({
    tools: {
      [name]: tool({
        description,
        inputSchema: jsonSchema<{ handoff: string }>({ ...inputSchema, additionalProperties: false }),
        execute: async ({ handoff }) => (await guardian.save(id, handoff)).message,
      }),
    },

    async prepareStep({ messages: history, steps }) {
      const cell = cellOf(store, id, "view");
      const view = openView(await cell.read(), history);
      const shown = applyView(view, history);
      const usage = steps.at(-1)?.usage;
      const count = usage && { input: usage.inputTokens, output: usage.outputTokens };
      const { note, fresh } = await beforeModelCall(guardian, id, shown.map(messageOf), count);

      const next: View = { ...view };
      if (fresh) {
        const lastDropped = shown[fresh.keepFrom - 1] as ModelMessage;
        next.opening = insertAt(history, history.lastIndexOf(lastDropped) + 1, fresh.opening);
        next.notes = [];
      } else if (note) {
        const earlier = view.notes.filter(({ at }) => at < history.length);
        next.notes = [...earlier, insertAt(history, history.length, note)];
      } else {
        return { messages: shown };
      }
      await update(cell, () => JSON.stringify(next));
      return { messages: applyView(next, history) };
    },
  });

  return { conversation, status: guardian.status, forget: guardian.forget };
}
