import { memoryStore } from "@context-guardian/core";
import { cellOf, update } from "@context-guardian/core/internal";
import { jsonSchema, type LanguageModelUsage, type ModelMessage, type Tool, tool } from "ai";
import { beforeModelCall, endOfLastStep, keepMessages } from "../conversation.ts";
import { type Conversations, guardianForWindow, type WindowOptions } from "../options.ts";
import { withUnseenResults } from "../rotation.ts";
import { messageOf } from "./messages.ts";
import { applyView, fitView, insertAt, parseView, removeView, type View } from "./view.ts";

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

/** The messages that a rotation has replaced. The key is `steps`, which is one array for the whole of a call. */
const replacedInCall = new WeakMap<object, ModelMessage[]>();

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

    async prepareStep({ messages, steps }) {
      const cell = cellOf(store, id, "view");
      const stored = parseView(await cell.read());
      const history = removeView(stored, messages, replacedInCall.get(steps) ?? []);
      const view = fitView(stored, history);
      const shown = applyView(view, history);
      const usage = steps.at(-1)?.usage;
      const count = usage && { input: usage.inputTokens, output: usage.outputTokens };
      const seen = shown.map(messageOf);
      await keepMessages(guardian, id, seen.slice(0, endOfLastStep(seen)));
      const { note, fresh } = await beforeModelCall(guardian, id, seen, count);
      // New prompts are kept after a rotation, or they would stand both in the record and after it.
      await keepMessages(guardian, id, seen);

      const next: View = { ...view };
      if (fresh) {
        const lastDropped = shown[fresh.keepFrom - 1] as ModelMessage;
        const opening = await withUnseenResults(guardian, fresh.record, fresh.lastStep, fresh.tokens);
        next.opening = insertAt(history, history.lastIndexOf(lastDropped) + 1, opening);
        next.notes = [];
      } else if (note) {
        const earlier = view.notes.filter(({ at }) => at < history.length);
        next.notes = [...earlier, insertAt(history, history.length, note)];
      }
      if (fresh || note) await update(cell, () => JSON.stringify(next));
      replacedInCall.set(steps, history.slice(0, next.opening?.at ?? 0));
      return { messages: applyView(next, history) };
    },
  });

  return { conversation, status: guardian.status, forget: guardian.forget };
}
