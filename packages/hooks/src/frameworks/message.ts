import { toolText } from "@context-guardian/core/internal";

/** A framework's message, as far as the guardian needs to understand it. */
export interface Message {
  role: "system" | "user" | "assistant" | "tool";
  /** The framework's own id, if it gives its messages one. */
  id?: string;
  /** What the user typed, if they typed this. */
  prompt?: string;
  /** What the agent said, without its thinking. */
  reply?: string;
  /** All that costs tokens. */
  content: unknown;
  calls: Array<{ id: string; tool: string; input: unknown }>;
  results: Array<{ id: string; output: unknown; failed: boolean }>;
}

/** A tool call with its result. */
export interface ToolRun {
  tool: string;
  input: unknown;
  output: unknown;
}

/** A file's bytes say nothing of its tokens, so it is estimated as one image. */
export function fileAsImage(part: { type: string }): object {
  return /^(file|document|media|audio|video)/.test(part.type) ? { type: "image" } : part;
}

/** A tool's input or output as text, without the bytes of any file in it. */
export function asText(value: unknown): string {
  return toolText(value).replace(/[A-Za-z0-9+/]{2000,}={0,2}/g, "[binary data]");
}

/** The index after the last reply or tool result. Any prompts from there on are not answered yet. */
export function endOfLastStep(messages: Message[]): number {
  return messages.findLastIndex(({ role }) => role === "assistant" || role === "tool") + 1;
}

/** Undefined while a call awaits its result, which a provider's own tool may bring a step later. */
export function toolRunsIn(messages: Message[]): ToolRun[] | undefined {
  const outputs = new Map(messages.flatMap(({ results }) => results.map(({ id, output }) => [id, output])));
  const calls = messages.flatMap(({ calls }) => calls);
  if (!calls.every(({ id }) => outputs.has(id))) return undefined;
  return calls.map(({ id, tool, input }) => ({ tool, input, output: outputs.get(id) }));
}
