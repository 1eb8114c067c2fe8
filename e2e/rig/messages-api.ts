import { randomUUID } from "node:crypto";
import type { ServerResponse } from "node:http";
import {
  encrypted,
  type Reply,
  type Request,
  type Script,
  type ScriptedModel,
  serve,
} from "./scripted-model.ts";

export * from "./scripted-model.ts";

type Content = string | Array<{ text?: string; content?: Content; input?: object }>;
interface Body {
  model: string;
  system?: unknown;
  messages: Array<{ role: string; content: Content }>;
  tools?: Array<{ name: string }>;
}

/** Serves Anthropic's Messages API. Titles are answered without the script. */
export function startModel(script: Script): Promise<ScriptedModel> {
  return serve<Body>(async ({ incoming, body, response }, ask) => {
    if (incoming.url?.includes("count_tokens")) return response.end('{"input_tokens":100}');
    if (!body?.messages) return response.writeHead(404).end();
    const request = describe(body, incoming.headers["x-claude-code-agent-id"]?.toString());
    const isTitle = request.kind !== "summary" && !body.tools?.length;
    const reply = isTitle ? { text: "Shop" } : await ask({ ...request, size: JSON.stringify(body).length });
    if (reply.reset) return incoming.socket.resetAndDestroy();
    await send(response, body, reply.limitedFor ? refuseForLimit(response, reply.limitedFor) : reply);
  }, script);
}

function describe({ system, messages, tools = [] }: Body, agentId: string | undefined): Request {
  const texts = messages.map(({ content }) => textOf(content));
  const latest = texts.slice(messages.findLastIndex(({ role }) => role === "assistant") + 1).join("\n");
  const asksForSummary = latest.includes("a <summary> block");
  return {
    kind: asksForSummary ? "summary" : agentId ? "subagent" : "main",
    agentId,
    text: texts.join("\n"),
    latest,
    tools: tools.map(({ name }) => name),
    items: [tools, system, ...messages.map(withBlocks)],
    receivedAt: performance.now(),
  };
}

/** A text is the same to the cache whether it is given as a string or as one block. */
function withBlocks({ role, content }: Body["messages"][number]): object {
  return { role, content: typeof content === "string" ? [{ type: "text", text: content }] : content };
}

function textOf(content: Content): string {
  if (typeof content === "string") return content;
  return content
    .map((block) => block.text ?? (block.content ? textOf(block.content) : JSON.stringify(block.input ?? "")))
    .join("\n");
}

function refuseForLimit(response: ServerResponse, seconds: number): Reply {
  response.setHeader("anthropic-ratelimit-unified-status", "rejected");
  response.setHeader("anthropic-ratelimit-unified-representative-claim", "five_hour");
  response.setHeader("anthropic-ratelimit-unified-reset", Math.ceil(Date.now() / 1000) + seconds);
  return { error: { status: 429, type: "rate_limit_error", message: "Usage limit reached" } };
}

async function send(response: ServerResponse, { model }: Body, reply: Reply) {
  const { tokens = 1000, reasoning = 0, text, tools = [], error } = reply;
  if (error) {
    response.writeHead(error.status, { "content-type": "application/json" });
    response.end(JSON.stringify({ type: "error", error: { type: error.type, message: error.message } }));
    return;
  }
  const emit = (type: string, data: object = {}) =>
    response.write(`event: ${type}\ndata: ${JSON.stringify({ type, ...data })}\n\n`);
  const id = (prefix: string) => `${prefix}_${randomUUID().replaceAll("-", "")}`;
  const thought = {
    start: { type: "thinking", thinking: "", signature: "" },
    delta: { type: "signature_delta", signature: encrypted(reasoning) },
  };
  const blocks = [
    ...(reasoning ? [thought] : []),
    ...(text ? [{ start: { type: "text", text: "" }, delta: { type: "text_delta", text } }] : []),
    ...tools.map(({ name, input }) => ({
      start: { type: "tool_use", id: id("toolu"), name, input: {} },
      delta: { type: "input_json_delta", partial_json: JSON.stringify(input) },
    })),
  ];
  const fresh = Math.min(tokens, 500);
  const usage = {
    input_tokens: fresh,
    cache_read_input_tokens: tokens - fresh,
    output_tokens: tokens && reasoning + 10,
  };

  response.writeHead(200, { "content-type": "text/event-stream" });
  emit("message_start", {
    message: { id: id("msg"), type: "message", role: "assistant", model, content: [], usage },
  });
  for (const [index, { start, delta }] of blocks.entries()) {
    emit("content_block_start", { index, content_block: start });
    emit("content_block_delta", { index, delta });
    emit("content_block_stop", { index });
    await reply.afterBlock?.(index);
  }
  emit("message_delta", { delta: { stop_reason: tools.length ? "tool_use" : "end_turn" }, usage });
  emit("message_stop");
  response.end();
}
