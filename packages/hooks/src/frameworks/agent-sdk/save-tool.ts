import { createSdkMcpServer, type HookCallback, type Options, tool } from "@anthropic-ai/claude-agent-sdk";
import type { Guardian } from "@context-guardian/core";
import { TAG } from "@context-guardian/core/internal";
import * as z from "zod";

const SERVER = "context-guardian";

/** The name under which the model sees a tool of our server. */
export function qualified(name: string): string {
  return `mcp__${SERVER}__${name}`;
}

export function saveServer(guardian: Guardian, id: string): NonNullable<Options["mcpServers"]> {
  const { name, description } = guardian.tool;
  const save = tool(
    name.slice(qualified("").length),
    description,
    { handoff: z.string() },
    async (input) => ({
      content: [{ type: "text", text: (await guardian.save(id, input.handoff)).message }],
    }),
  );
  // Otherwise the host may hide the tool behind its tool search.
  return { [SERVER]: createSdkMcpServer({ name: SERVER, tools: [save], alwaysLoad: true }) };
}

/** Subagents inherit the tool, and its handler cannot tell who calls: theirs would replace the parent's handoff. */
export const permitSave: HookCallback = async ({ agent_id }) => ({
  hookSpecificOutput: {
    hookEventName: "PreToolUse",
    permissionDecision: agent_id ? "deny" : "allow",
    permissionDecisionReason: `${TAG} This tool is for the main conversation. A subagent puts its handoff in its report.`,
  },
});
