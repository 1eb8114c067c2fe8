import { encrypted, type Protocol, type ToolCall } from "./scripted-model.ts";

interface Part {
  text?: string;
  functionCall?: object;
  functionResponse?: { response: { output?: string; error?: string } };
}
interface Body {
  systemInstruction?: object;
  contents?: Array<{ role: string; parts: Part[] }>;
  tools?: Array<{ functionDeclarations?: Array<{ name: string }> }>;
}

const TOOLS: Record<string, string> = { Bash: "run_shell_command", Write: "write_file", Read: "read_file" };

/** Google's Gemini API, as Gemini CLI uses it. Only a compression asks for an answer that is not streamed. */
export const geminiApi: Protocol<Body> = async ({ incoming, body, response }, ask) => {
  if (incoming.url?.includes(":countTokens")) return response.end('{"totalTokens":100}');
  if (!body?.contents) return response.writeHead(404).end();
  const streams = incoming.url?.includes(":streamGenerateContent");
  const texts = body.contents.map(({ parts }) => parts.map(textOf).join("\n"));
  const offered = (body.tools ?? [])
    .flatMap((tool) => tool.functionDeclarations ?? [])
    .map(({ name }) => name);
  const reply = await ask({
    kind: !streams ? "summary" : offered.includes("complete_task") ? "subagent" : "main",
    agentId: undefined,
    text: texts.join("\n"),
    latest: texts.slice(body.contents.findLastIndex(({ role }) => role === "model") + 1).join("\n"),
    tools: offered,
    items: [body.tools, body.systemInstruction, ...body.contents],
    receivedAt: performance.now(),
  });

  const { tokens = 1000, reasoning = 0, tools = [], error } = reply;
  if (error)
    return response
      .writeHead(error.status, { "content-type": "application/json" })
      .end(JSON.stringify({ error: { code: error.status, message: error.message } }));
  const text = streams ? reply.text : `<state_snapshot>${reply.text}</state_snapshot>`;
  const [first, ...rest] = [...(text ? [{ text }] : []), ...tools.map(partOf)];
  const thought = { thought: true, text: "**Planning**\nThe cart comes first." };
  const said = reasoning
    ? [thought, { ...first, thoughtSignature: encrypted(reasoning) }]
    : [first ?? []].flat();
  const answer = JSON.stringify({
    candidates: [{ content: { role: "model", parts: [...said, ...rest] }, finishReason: "STOP" }],
    usageMetadata: {
      promptTokenCount: tokens,
      candidatesTokenCount: 10,
      thoughtsTokenCount: reasoning,
      totalTokenCount: tokens + reasoning + 10,
    },
  });
  response.writeHead(200, { "content-type": streams ? "text/event-stream" : "application/json" });
  return response.end(streams ? `data: ${answer}\n\n` : answer);
};

/** Each of the host's tags gets a line of its own, so that a path at the end of a note ends its line. */
function textOf({ text, functionCall, functionResponse }: Part): string {
  const { output, error } = functionResponse?.response ?? {};
  return (text ?? output ?? error ?? JSON.stringify(functionCall ?? "")).replaceAll(
    "</hook_context>",
    "\n$&",
  );
}

/** The moves of `agent.ts` in Gemini CLI's tools, whose arguments have the same names. */
function partOf({ name, input }: ToolCall): Part {
  return { functionCall: { name: TOOLS[name] ?? name, args: input } };
}
