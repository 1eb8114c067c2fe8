import { AIMessage, type BaseMessage, HumanMessage, ToolMessage } from "@langchain/core/messages";
import { fileAsImage, type Message } from "../message.ts";
import type { Count } from "../model-call.ts";

const ROLES: Record<string, Message["role"]> = { system: "system", ai: "assistant", tool: "tool" };

export function messageOf(message: BaseMessage): Message {
  const calls = AIMessage.isInstance(message) ? (message.tool_calls ?? []) : [];
  // Other middleware, such as the summariser, also speaks in the user's role, and names itself there.
  const isTyped = message.type === "human" && !message.additional_kwargs.lc_source;
  const { content } = message;
  return {
    role: ROLES[message.type] ?? "user",
    id: message.id,
    prompt: isTyped ? message.text : undefined,
    reply: message.type === "ai" ? message.text : undefined,
    content: [typeof content === "string" ? content : content.map(fileAsImage), calls],
    calls: calls.map(({ id = "", name, args }) => ({ id, tool: name, input: args })),
    results: ToolMessage.isInstance(message)
      ? [{ id: message.tool_call_id, output: content, failed: message.status === "error" }]
      : [],
  };
}

export function ourMessage(content: string, id?: string): HumanMessage {
  return new HumanMessage({ id, content, additional_kwargs: { lc_source: "context-guardian" } });
}

export function lastCount(messages: BaseMessage[]): Count | undefined {
  const usage = messages.findLast((message) => AIMessage.isInstance(message))?.usage_metadata;
  return usage && { input: usage.input_tokens, output: usage.output_tokens };
}
