import { createSdkMcpServer, tool } from "@anthropic-ai/claude-agent-sdk";
import { createGuardian } from "@context-guardian/hooks/agent-sdk";
import * as z from "zod";
import { cleanUp, offline } from "../scripted/agent-sdk.ts";
import { migrate, TASK } from "../scripted/script.ts";

const migrateTool = tool("migrate", "Migrates one table", { table: z.number() }, async (input) => ({
  content: [{ type: "text", text: migrate(input) }],
}));
const mcpServers = { db: createSdkMcpServer({ name: "db", tools: [migrateTool], alwaysLoad: true }) };
const options = { ...offline, mcpServers, allowedTools: ["mcp__db__migrate"] };

const guardian = createGuardian();
for await (const message of guardian.query({ prompt: TASK, options })) {
  if (message.type === "result") console.log(message.subtype === "success" ? message.result : message.errors);
}

await cleanUp();
