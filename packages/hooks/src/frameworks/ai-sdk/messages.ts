import type { ModelMessage } from "ai";
import { fileAsImage, type Message } from "../message.ts";

export function messageOf({ role, content }: ModelMessage): Message {
  const parts = typeof content === "string" ? [{ type: "text" as const, text: content }] : [...content];
  const texts = parts.flatMap((part) => (part.type === "text" ? part.text : []));
  return {
    role,
    prompt: role === "user" ? texts.join("\n") : undefined,
    reply: role === "assistant" ? texts.join("\n") : undefined,
    content: parts
      .flatMap(
        (part): Array<{ type: string }> =>
          part.type === "tool-result" && part.output.type === "content" ? part.output.value : [part],
      )
      .map(fileAsImage),
    calls: parts.flatMap((part) =>
      part.type === "tool-call" ? { id: part.toolCallId, tool: part.toolName, input: part.input } : [],
    ),
    results: parts.flatMap((part) =>
      part.type === "tool-result"
        ? {
            id: part.toolCallId,
            output: "value" in part.output ? part.output.value : part.output,
            failed: part.output.type.startsWith("error"),
          }
        : [],
    ),
  };
}
