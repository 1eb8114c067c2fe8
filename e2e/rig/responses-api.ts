import { randomUUID } from "node:crypto";
import { encrypted, type Protocol, type Request, type ToolCall } from "./scripted-model.ts";

type Content = string | Array<{ text?: string }>;
interface Item {
  type: string;
  role?: string;
  content?: Content;
  output?: Content;
  arguments?: string;
  input?: string;
}
interface Body {
  instructions?: string;
  input?: Item[];
  tools?: Array<{ name?: string }>;
}

/** OpenAI's Responses API, as Codex uses it. */
export const responsesApi: Protocol<Body> = async ({ incoming, body, response }, ask) => {
  if (!body?.input) return response.writeHead(404).end();
  const turn = JSON.parse(`${incoming.headers["x-codex-turn-metadata"] ?? "{}"}`);
  const agentId = turn.thread_id === turn.session_id ? undefined : turn.thread_id;
  const texts = body.input.map(textOf);
  const spoke = body.input.findLastIndex(({ type, role }) => role === "assistant" || type.endsWith("_call"));
  const request: Request = {
    kind: turn.request_kind === "compaction" ? "summary" : agentId ? "subagent" : "main",
    agentId,
    text: texts.join("\n"),
    latest: texts.slice(spoke + 1).join("\n"),
    tools: (body.tools ?? []).flatMap(({ name }) => name ?? []),
    items: [body.tools, body.instructions, ...body.input],
    receivedAt: performance.now(),
  };
  const { tokens = 1000, reasoning = 0, text, tools = [], error, limitedFor, reset } = await ask(request);
  if (reset) return incoming.socket.resetAndDestroy();
  const refusal = limitedFor
    ? { status: 429, type: "usage_limit_reached", resets_at: Math.ceil(Date.now() / 1000) + limitedFor }
    : error;
  if (refusal) {
    response.writeHead(refusal.status, { "content-type": "application/json" });
    return response.end(JSON.stringify({ error: { ...refusal, code: refusal.type } }));
  }

  const said = { type: "message", role: "assistant", content: [{ type: "output_text", text }] };
  const thought = {
    type: "reasoning",
    id: `rs_${randomUUID()}`,
    summary: [],
    encrypted_content: encrypted(reasoning),
  };
  const usage = {
    input_tokens: tokens,
    output_tokens: reasoning + 10,
    output_tokens_details: { reasoning_tokens: reasoning },
    total_tokens: tokens + reasoning + 10,
  };
  const events = [
    ...[...(reasoning ? [thought] : []), ...(text ? [said] : []), ...tools.map(itemOf)].map((item) => ({
      type: "response.output_item.done",
      item,
    })),
    { type: "response.completed", response: { id: `resp_${randomUUID()}`, usage } },
  ];
  response.writeHead(200, { "content-type": "text/event-stream" });
  return response.end(events.map((event) => `data: ${JSON.stringify(event)}\n\n`).join(""));
};

function textOf(item: Item): string {
  const content = item.content ?? item.output ?? item.arguments ?? item.input ?? "";
  return typeof content === "string" ? content : content.map(({ text }) => text ?? "").join("\n");
}

/** The moves of `agent.ts` in Codex's tools. Any other call is sent as it is; `a.b` is tool b of namespace a. */
function itemOf({ name, input }: ToolCall): object {
  const { command, file_path, content = "", code } = input as Record<string, string | undefined>;
  const call_id = `call_${randomUUID()}`;
  if (name === "Bash") return itemOf({ name: "exec_command", input: { cmd: command } });
  if (name === "exec") return { type: "custom_tool_call", call_id, name, input: code };
  if (name === "Write") {
    const lines = content.trimEnd().replace(/^/gm, "+");
    const patch = `*** Begin Patch\n*** Add File: ${file_path}\n${lines}\n*** End Patch\n`;
    return { type: "custom_tool_call", call_id, name: "apply_patch", input: patch };
  }
  const [tool, namespace] = name.split(".").reverse();
  return { type: "function_call", call_id, name: tool, namespace, arguments: JSON.stringify(input) };
}
