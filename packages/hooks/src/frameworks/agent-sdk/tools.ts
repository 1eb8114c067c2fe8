import { createSdkMcpServer, type HookCallback, type Options, tool } from "@anthropic-ai/claude-agent-sdk";
import type { Guardian } from "@context-guardian/core";
import { TAG } from "@context-guardian/core/internal";
import * as z from "zod";

const SERVER = "context-guardian";

/** The model sees each tool of our server under its name with this in front. */
export const TOOL_PREFIX: string = `mcp__${SERVER}__`;

/** The MCP server with the tools to save a handoff and to recall. */
export function toolServer(guardian: Guardian, id: string): NonNullable<Options["mcpServers"]> {
  const shortName = ({ name }: { name: string }) => name.slice(TOOL_PREFIX.length);
  const result = (text: string) => ({ content: [{ type: "text" as const, text }] });
  const save = tool(
    shortName(guardian.tool),
    guardian.tool.description,
    { handoff: z.string() },
    async (input) => result((await guardian.save(id, input.handoff)).message),
  );
  const recall = tool(
    shortName(guardian.recallTool),
    guardian.recallTool.description,
    { query: z.string().optional(), id: z.string().optional(), page: z.number().optional() },
    async (input) => result(await guardian.recall(id, input)),
  );
  // Without `alwaysLoad`, the host may hide the tools behind its tool search.
  return { [SERVER]: createSdkMcpServer({ name: SERVER, tools: [save, recall], alwaysLoad: true }) };
}

/**
 * Allows our tools with no prompt, except to subagents. They inherit the tools, and a handler cannot tell who
 * calls it, so a subagent would replace its parent's handoff or read its parent's journal.
 */
export const permitOurTools: HookCallback = async ({ agent_id }) => ({
  hookSpecificOutput: {
    hookEventName: "PreToolUse",
    permissionDecision: agent_id ? "deny" : "allow",
    permissionDecisionReason: `${TAG} This tool is for the main conversation. A subagent puts its handoff in its report.`,
  },
});
