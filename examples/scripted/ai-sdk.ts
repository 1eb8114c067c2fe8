import { MockLanguageModelV3 } from "ai/test";
import { requestOf, respond } from "./script.ts";

export const model: MockLanguageModelV3 = new MockLanguageModelV3({
  async doGenerate({ prompt }) {
    const { inputTokens, text, calls } = respond(
      requestOf(
        prompt.map(({ role, content }) => ({ isModel: role === "assistant", text: JSON.stringify(content) })),
      ),
    );
    const toolCalls = calls.map(({ id, name, input }) => ({
      type: "tool-call" as const,
      toolCallId: id,
      toolName: name,
      input: JSON.stringify(input),
    }));
    return {
      content: text ? [{ type: "text", text }] : toolCalls,
      finishReason: { unified: text ? "stop" : "tool-calls", raw: undefined },
      usage: {
        inputTokens: { total: inputTokens, noCache: inputTokens, cacheRead: 0, cacheWrite: 0 },
        outputTokens: { total: 10, text: 10, reasoning: 0 },
      },
      warnings: [],
    };
  },
});
