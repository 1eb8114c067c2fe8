import { RECALL_OPENING, RECALL_TOOL } from "@context-guardian/core/internal";
import { answerRecall, HOSTS, nodeSystem } from "@context-guardian/hooks/internal";
import {
  type CallToolRequestParams,
  ProtocolError,
  ProtocolErrorCode,
  Server,
} from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import manifest from "../../package.json" with { type: "json" };

// An MCP server with the one tool, for hosts that get their tools that way. Its argument names the host.

const host = HOSTS.find(({ name }) => name === process.argv[2]);
const UNKNOWN_CALLER =
  "context-guardian has no record of this session, so its hooks are probably not running. The user can find out why with `context-guardian doctor`.";

async function answer(call: CallToolRequestParams): Promise<string> {
  // The host says who is calling. Nothing that the model writes can choose another session.
  const context = await host?.mcp?.findCaller(nodeSystem(), host, call);
  if (!context) throw new Error(UNKNOWN_CALLER);
  return answerRecall(context, call.arguments);
}

serveStdio(() => {
  const server = new Server(
    { name: manifest.name, version: manifest.version },
    { capabilities: { tools: {} } },
  );
  // A host may run a tool that has these hints without asking.
  const annotations = { readOnlyHint: true, openWorldHint: false };
  server.setRequestHandler("tools/list", () => ({
    tools: [{ ...(host?.mcp?.tool ?? RECALL_TOOL), annotations }],
  }));
  server.setRequestHandler("tools/call", async ({ params }) => {
    if (params.name !== RECALL_TOOL.name)
      throw new ProtocolError(ProtocolErrorCode.InvalidParams, `Unknown tool: ${params.name}`);
    try {
      return { content: [{ type: "text", text: await answer(params) }] };
    } catch (error) {
      return {
        content: [{ type: "text", text: `${RECALL_OPENING} ${(error as Error).message}` }],
        isError: true,
      };
    }
  });
  return server;
});
