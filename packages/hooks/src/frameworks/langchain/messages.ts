import { AIMessage, type BaseMessage, HumanMessage, ToolMessage } from "@langchain/core/messages";
import { addNote, type NoteFormat } from "../../pipeline/notes/request.ts";
import { fileAsImage, type Message } from "../message.ts";
import type { Count } from "../model-call.ts";

const SOURCE = "context-guardian";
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
  return new HumanMessage({ id, content, additional_kwargs: { lc_source: SOURCE } });
}

const format: NoteFormat<BaseMessage> = {
  endsInResult: ({ type }) => type === "tool",
  addToResult: (message, text) => {
    const { content, tool_call_id, id, name, status, artifact, additional_kwargs, response_metadata } =
      message as ToolMessage;
    return new ToolMessage({
      ...{ tool_call_id, id, name, status, artifact, additional_kwargs, response_metadata },
      content: typeof content === "string" ? `${content}\n\n${text}` : [...content, { type: "text", text }],
    });
  },
  noteBeside: (note) => note,
};

/** In the state a note is a message of its own, so that a tool's result stays as the tool gave it. */
export function withNotesInResults(messages: BaseMessage[]): BaseMessage[] {
  const sent: BaseMessage[] = [];
  for (const message of messages) {
    if (message.additional_kwargs.lc_source === SOURCE) addNote(format, sent, message.text, message);
    else sent.push(message);
  }
  return sent;
}

export function lastCount(messages: BaseMessage[]): Count | undefined {
  const usage = messages.findLast((message) => AIMessage.isInstance(message))?.usage_metadata;
  return usage && { input: usage.input_tokens, output: usage.output_tokens };
}
