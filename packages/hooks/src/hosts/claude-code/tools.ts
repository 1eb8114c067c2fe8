import { type Call, estimateTokens, tokensInText } from "@context-guardian/core/internal";
import * as z from "zod/mini";
import { questionCall } from "../../pipeline/transcript/dialogs.ts";
import { argumentsLine, maybeText } from "../../pipeline/transcript/fields.ts";

const inputSchema = z.object({
  command: maybeText,
  file_path: maybeText,
  notebook_path: maybeText,
  subagent_type: maybeText,
  description: maybeText,
});

const WRITERS = ["Write", "Edit", "MultiEdit", "NotebookEdit"];

/** What a call of one of Claude Code's tools means. */
export function callOf(tool: string, input: unknown): Call {
  const fields = inputSchema.safeParse(input).data;
  const path = fields?.file_path ?? fields?.notebook_path;
  if (path && WRITERS.includes(tool)) return { tool, edits: [path] };
  if (path && tool === "Read") return { tool, reads: [path] };
  if (tool === "Bash" || tool === "PowerShell") return { tool, command: fields?.command };
  if (tool === "AskUserQuestion") return questionCall(tool, input);
  if (tool !== "Agent" && tool !== "Task") return { tool, input: argumentsLine(input) };
  return {
    tool,
    agent: { type: fields?.subagent_type ?? "general-purpose", description: fields?.description ?? "" },
  };
}

export interface ToolUse {
  tool_name: string;
  tool_use_id?: string;
  tool_input?: unknown;
  tool_response?: unknown;
}

/** The host shows the model no more of a command's output than this many characters. */
const MAX_OUTPUT = 30_000;
const CONFIRMATION = 150;

/** PostToolUse reports the tool's own record, which for an edit holds the whole file. The model sees far less. */
export function resultTokens({ tool_name, tool_response }: ToolUse): number {
  const isRecord = typeof tool_response === "object" && !Array.isArray(tool_response);
  if (isRecord && WRITERS.includes(tool_name)) return tokensInText(CONFIRMATION);
  const tokens = estimateTokens(tool_response);
  return tool_name === "Bash" ? Math.min(tokens, tokensInText(MAX_OUTPUT)) : tokens;
}
