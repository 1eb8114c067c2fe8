import { BaseChatModel } from "@langchain/core/language_models/chat_models";
import { AIMessage, type BaseMessage } from "@langchain/core/messages";
import { requestOf, respond } from "./script.ts";

class ScriptedModel extends BaseChatModel {
  _llmType() {
    return "scripted";
  }

  override bindTools = () => this;

  async _generate(messages: BaseMessage[]) {
    const { inputTokens, text, calls } = respond(
      requestOf(messages.map(({ type, text }) => ({ isModel: type === "ai", text }))),
    );
    const message = new AIMessage({
      content: text,
      tool_calls: calls.map(({ id, name, input }) => ({ id, name, args: input })),
      usage_metadata: { input_tokens: inputTokens, output_tokens: 10, total_tokens: inputTokens + 10 },
    });
    return { generations: [{ text, message }] };
  }
}

export const model: BaseChatModel = new ScriptedModel({});
