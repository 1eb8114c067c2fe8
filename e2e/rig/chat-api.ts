import { randomUUID } from "node:crypto";
import type { Protocol, Request, ToolCall } from "./scripted-model.ts";

interface Message {
  role: string;
  content?: string | Array<{ text?: string }> | null;
  tool_calls?: Array<{ function: { arguments: string } }>;
}
interface Body {
  messages?: Message[];
  tools?: Array<{ function: { name: string } }>;
}

const WRONG_ORDER = { message: "Unexpected role 'user' after role 'tool'" };

/**
 * OpenAI's chat completions API, as opencode and pi use it.
 * @param pathKey What the host's file tools call their path.
 */
export function chatApi(pathKey: string): Protocol<Body> {
  const seen = new Set<string>();
  return async ({ incoming: { headers }, body, response }, ask) => {
    if (!body?.messages) return response.writeHead(404).end();
    const { messages } = body;
    if (messages.some(isMisplaced))
      return response.writeHead(400).end(JSON.stringify({ error: WRONG_ORDER }));
    const agentId = headers["x-parent-session-id"] && `${headers["x-session-affinity"]}`;
    const texts = messages.map(textOf);
    const lastReply = messages.findLastIndex(({ role }) => role === "assistant");
    // After a compaction, a new message may stand before the steps that the host has kept.
    const latest = texts.filter(
      (text, i) => i > lastReply || (messages[i]?.role === "user" && !seen.has(text)),
    );
    for (const text of texts) seen.add(text);
    const request: Request = {
      kind: !body.tools?.length ? "summary" : agentId ? "subagent" : "main",
      agentId,
      text: texts.join("\n"),
      latest: latest.join("\n"),
      items: messages,
      tools: (body.tools ?? []).map((tool) => tool.function.name),
      receivedAt: performance.now(),
    };
    const { tokens = 1000, text, tools = [], error } = await ask(request);
    if (error) return response.writeHead(error.status).end(JSON.stringify({ error }));

    const calls = tools.map((tool, index) => ({ index, ...callOf(tool, pathKey) }));
    const delta = { role: "assistant", content: text, tool_calls: calls.length ? calls : undefined };
    const chunks = [
      { choices: [{ index: 0, delta }] },
      {
        choices: [{ index: 0, delta: {}, finish_reason: calls.length ? "tool_calls" : "stop" }],
        usage: { prompt_tokens: tokens, completion_tokens: 10, total_tokens: tokens + 10 },
      },
    ];
    response.writeHead(200, { "content-type": "text/event-stream" });
    const events = [...chunks.map((chunk) => JSON.stringify(chunk)), "[DONE]"];
    return response.end(events.map((event) => `data: ${event}\n\n`).join(""));
  };
}

/** Mistral's rule. It is held only against our messages, since a host fits its own to each provider. */
function isMisplaced(message: Message, index: number, messages: Message[]): boolean {
  const followsResult = message.role === "user" && messages[index - 1]?.role === "tool";
  return followsResult && textOf(message).startsWith("[context-guardian]");
}

function textOf({ content, tool_calls = [] }: Message): string {
  const said = typeof content === "string" ? [content] : (content ?? []).map(({ text }) => text ?? "");
  return [...said, ...tool_calls.map((call) => call.function.arguments)].join("\n");
}

/** The moves of `agent.ts` in these hosts' tools, which have the same names in lower case. */
function callOf({ name, input }: ToolCall, pathKey: string): object {
  const { file_path, ...rest } = input as Record<string, unknown>;
  const call = { name: name.toLowerCase(), arguments: JSON.stringify({ [pathKey]: file_path, ...rest }) };
  return { id: `call_${randomUUID()}`, type: "function", function: call };
}
