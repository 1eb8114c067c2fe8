import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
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
  /** The messages as they were sent. */
  items?: unknown[];
  tools: string[];
  /** Characters of the whole request, with its system prompt and tools. */
  size?: number;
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
  /** Tokens of thought that come before the answer. The host gets them encrypted, and sends them back. */
  reasoning?: number;
  text?: string;
  tools?: ToolCall[];
  error?: { status: number; type: string; message: string };
  /** Refuses as for a subscription whose usage limit lasts this many more seconds. */
  limitedFor?: number;
  /** Holds back the rest of the response. Only the Messages API does. */
  afterBlock?(index: number): Promise<unknown> | undefined;
  /** Resets the connection in place of an answer. */
  reset?: boolean;
}

export type Script = (request: Request) => Reply | Promise<Reply>;

export interface ScriptedModel {
  url: string;
  requests: Request[];
  close(): void;
}

const SUMMARY = "Work on the shop is under way.";

/** Encrypted reasoning of so many tokens. OpenAI's has four bytes to a token and 650 more, in base64. */
export function encrypted(tokens: number): string {
  return Buffer.alloc(tokens * 4 + 650, "thought").toString("base64");
}

/** One provider's API. It reads a request, gets the model's reply from `ask`, and writes that. */
export type Protocol<Body> = (
  exchange: { incoming: IncomingMessage; body: Body | undefined; response: ServerResponse },
  ask: (request: Request) => Promise<Reply>,
) => unknown;

/** Serves a provider's API on loopback. Summaries are answered without the script. */
export async function serve<Body>(protocol: Protocol<Body>, script: Script): Promise<ScriptedModel> {
  const requests: Request[] = [];
  const ask = async (request: Request) => {
    requests.push(request);
    request.reply =
      request.kind === "summary" ? { text: `<summary>${SUMMARY}</summary>` } : await script(request);
    return request.reply;
  };
  const server = createServer(async (incoming, response) => {
    const body = (await json(incoming).catch(() => undefined)) as Body | undefined;
    await protocol({ incoming, body, response }, ask);
  });
  await new Promise<void>((resolve) => server.listen(0, "127.0.0.1", resolve));
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    requests,
    close() {
      server.close();
      server.closeAllConnections();
    },
  };
}
