import { randomUUID } from "node:crypto";
import { createServer, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";

/** What the scripted model receives: all that a script, or a test, may know about the host. */
export interface Request {
  kind: "main" | "subagent" | "summary";
  agentId: string | undefined;
  /** The whole conversation as text. */
  text: string;
  /** What has been added since the model last spoke: tool results, prompts and hook output. */
  latest: string;
  tools: string[];
  receivedAt: number;
  reply?: Reply;
}

export interface ToolCall {
  name: string;
  input: object;
}

export interface Reply {
  /** The input count to report, which is the context size that the host then believes. */
  tokens?: number;
  text?: string;
  tools?: ToolCall[];
  error?: { status: number; type: string; message: string };
}

export type Script = (request: Request) => Reply | Promise<Reply>;

export interface ScriptedModel {
  url: string;
  requests: Request[];
  close(): void;
}

type Content = string | Array<{ text?: string; content?: Content; input?: object }>;
interface Body {
  model: string;
  messages: Array<{ role: string; content: Content }>;
  tools?: Array<{ name: string }>;
}

export const SUMMARY = "Work on the shop is under way.";

/** Serves Anthropic's Messages API on loopback. Titles and summaries are answered without the script. */
export async function startModel(script: Script): Promise<ScriptedModel> {
  const requests: Request[] = [];
  const server = createServer(async (incoming, response) => {
    const body = (await json(incoming).catch(() => undefined)) as Body | undefined;
    if (incoming.url?.includes("count_tokens")) return void response.end('{"input_tokens":100}');
    if (!body?.messages) return void response.writeHead(404).end();

    const request = describe(body, incoming.headers["x-claude-code-agent-id"]?.toString());
    if (request.kind !== "summary" && !body.tools?.length) return send(response, body, { text: "Shop" });
    requests.push(request);
    request.reply =
      request.kind === "summary" ? { text: `<summary>${SUMMARY}</summary>` } : await script(request);
    send(response, body, request.reply);
  });
  await new Promise<void>((resolve) => server.listen(0, "127.0.0.1", resolve));
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    requests,
    close: () => server.close().closeAllConnections(),
  };
}

function describe({ messages, tools = [] }: Body, agentId: string | undefined): Request {
  const texts = messages.map(({ content }) => textOf(content));
  const latest = texts.slice(messages.findLastIndex(({ role }) => role === "assistant") + 1).join("\n");
  const asksForSummary = latest.includes("a <summary> block");
  return {
    kind: asksForSummary ? "summary" : agentId ? "subagent" : "main",
    agentId,
    text: texts.join("\n"),
    latest,
    tools: tools.map(({ name }) => name),
    receivedAt: performance.now(),
  };
}

function textOf(content: Content): string {
  if (typeof content === "string") return content;
  return content
    .map((block) => block.text ?? (block.content ? textOf(block.content) : JSON.stringify(block.input ?? "")))
    .join("\n");
}

function send(response: ServerResponse, { model }: Body, { tokens = 1000, text, tools = [], error }: Reply) {
  if (error) {
    response.writeHead(error.status, { "content-type": "application/json" });
    response.end(JSON.stringify({ type: "error", error: { type: error.type, message: error.message } }));
    return;
  }
  const emit = (type: string, data: object = {}) =>
    response.write(`event: ${type}\ndata: ${JSON.stringify({ type, ...data })}\n\n`);
  const id = (prefix: string) => `${prefix}_${randomUUID().replaceAll("-", "")}`;
  const blocks = [
    ...(text ? [{ start: { type: "text", text: "" }, delta: { type: "text_delta", text } }] : []),
    ...tools.map(({ name, input }) => ({
      start: { type: "tool_use", id: id("toolu"), name, input: {} },
      delta: { type: "input_json_delta", partial_json: JSON.stringify(input) },
    })),
  ];
  const fresh = Math.min(tokens, 500);
  const usage = { input_tokens: fresh, cache_read_input_tokens: tokens - fresh, output_tokens: tokens && 10 };

  response.writeHead(200, { "content-type": "text/event-stream" });
  emit("message_start", {
    message: { id: id("msg"), type: "message", role: "assistant", model, content: [], usage },
  });
  for (const [index, { start, delta }] of blocks.entries()) {
    emit("content_block_start", { index, content_block: start });
    emit("content_block_delta", { index, delta });
    emit("content_block_stop", { index });
  }
  emit("message_delta", { delta: { stop_reason: tools.length ? "tool_use" : "end_turn" }, usage });
  emit("message_stop");
  response.end();
}
