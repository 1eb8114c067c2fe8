import { cellOf, update } from "@context-guardian/core/internal";
import { jsonSchema, type LanguageModelUsage, type ModelMessage, type Tool, tool } from "ai";
import { currentContext, withNotes } from "../../pipeline/notes/request.ts";
import { keepMessages } from "../journal.ts";
import { endOfLastStep } from "../message.ts";
import { beforeModelCall, recount } from "../model-call.ts";
import {
  type AdapterGuardian,
  type Conversations,
  conversationsOf,
  guardianForWindow,
  type WindowOptions,
} from "../options.ts";
import { withUnseenResults } from "../rotation.ts";
import { carry, recoverView } from "./carried.ts";
import { messageOf } from "./messages.ts";
import { aiSdkFormat, keyAfter, parseView, removeView, storedView, viewOf } from "./view.ts";

export type { WindowOptions };

interface Step {
  messages: ModelMessage[];
  steps: Array<{ usage: LanguageModelUsage; response?: { messages: ModelMessage[] } }>;
}

/** The save tool takes `handoff`, and the recall tool the others. */
type ToolInput = { handoff?: string; query?: string; id?: string; page?: number };

/** Give both to `generateText`, `streamText` or a `ToolLoopAgent`. */
export interface Conversation {
  tools: Record<string, Tool<ToolInput, string>>;
  prepareStep(step: Step): Promise<{ messages: ModelMessage[] }>;
}

export interface AiSdkGuardian extends Conversations {
  /** Calls with one id continue one conversation, in any process that shares the store. */
  conversation(id: string): Conversation;
}

export function createGuardian(options: WindowOptions): AiSdkGuardian {
  const guardian = guardianForWindow(options);
  return {
    ...conversationsOf(guardian),
    conversation: (id) => ({
      tools: toolsFor(guardian, id),
      prepareStep: async (step) => ({ messages: await messagesToSend(guardian, id, step) }),
    }),
  };
}

function toolsFor(guardian: AdapterGuardian, id: string): Conversation["tools"] {
  const { tool: save, recallTool: recall } = guardian;
  return {
    [save.name]: tool({
      description: save.description,
      inputSchema: jsonSchema<ToolInput>({ ...save.inputSchema, additionalProperties: false }),
      execute: async ({ handoff = "" }) => (await guardian.save(id, handoff)).message,
    }),
    [recall.name]: tool({
      description: recall.description,
      inputSchema: jsonSchema<ToolInput>({ ...recall.inputSchema, additionalProperties: false }),
      execute: (input) => guardian.recall(id, input),
    }),
  };
}

/** The messages that a rotation has replaced. The key is `steps`, which is one array for the whole of a call. */
const replacedInCall = new WeakMap<object, ModelMessage[]>();

async function messagesToSend(
  guardian: AdapterGuardian,
  id: string,
  { messages, steps }: Step,
): Promise<ModelMessage[]> {
  const cell = cellOf(guardian.store, id, "view");
  const stored = await cell.read();
  const known = parseView(stored);
  const history = removeView(known, messages, replacedInCall.get(steps) ?? []);
  let view = (!stored && (await recoverView(guardian, id, history))) || known;
  const whole = history.map(messageOf);
  const firstUnanswered = endOfLastStep(whole);
  const isRewound = await keepMessages(guardian, id, whole, firstUnanswered);

  const context = () => currentContext(aiSdkFormat, history, view);
  const shown = withNotes(aiSdkFormat, context(), view).map(messageOf);
  const usage = steps.at(-1)?.usage;
  const count = usage && { input: usage.inputTokens, output: usage.outputTokens };
  const { note, rotation } = await beforeModelCall(
    guardian,
    id,
    shown,
    count ?? (isRewound ? recount(shown) : undefined),
  );
  // New prompts are kept only now. A rotation leaves them as they are, so its record must not hold them too.
  if (firstUnanswered < whole.length) await keepMessages(guardian, id, whole);

  if (rotation) {
    const text = await withUnseenResults(guardian, id, rotation);
    view = viewOf({ after: keyAfter(history, firstUnanswered), text }, []);
  } else if (note) {
    const [after, { start, dropped }] = [keyAfter(history, history.length), context()];
    // Notes that have lost their place go, and so does one for a request that is being made again.
    const earlier = view.notes.filter(
      ({ place }) =>
        place?.start === start && place.after !== after && aiSdkFormat.indexOf(history, place.after) >= 0,
    );
    view = {
      notes: [...earlier, { text: note, at: start, place: { after, start } }],
      rotations: dropped ? view.rotations : [],
    };
  }
  if (view !== known) await update(cell, () => storedView(view));
  const added = steps.at(-1)?.response?.messages;
  if (added) carry(view, history, [added.at(-1), messages.at(-1), history.at(-1)]);
  replacedInCall.set(steps, history.slice(0, context().dropped));
  return withNotes(aiSdkFormat, context(), view);
}
