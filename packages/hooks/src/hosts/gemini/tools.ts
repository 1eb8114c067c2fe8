import type { Call, Todo } from "@context-guardian/core/internal";
import * as z from "zod/mini";
import { questionCall } from "../../pipeline/transcript/dialogs.ts";
import { argumentsLine, maybeText } from "../../pipeline/transcript/fields.ts";

export const AGENT_TOOL = "invoke_agent";

const inputSchema = z.object({
  command: maybeText,
  file_path: maybeText,
  agent_name: maybeText,
  prompt: maybeText,
});
const todoList = () =>
  z.object({ todos: z.array(z.object({ description: z.string(), status: z.string() })) });

/** What a call of one of Gemini CLI's tools means. */
export function callOf(tool: string, input: unknown): Call {
  const { command, file_path: path, agent_name, prompt } = inputSchema.safeParse(input).data ?? {};
  if (path && (tool === "write_file" || tool === "replace")) return { tool, edits: [path] };
  if (path && tool === "read_file") return { tool, reads: [path] };
  if (tool === "run_shell_command") return { tool, command };
  if (tool === "ask_user") return questionCall(tool, input);
  if (tool !== AGENT_TOOL) return { tool, input: argumentsLine(input) };
  return { tool, agent: { type: agent_name ?? "subagent", description: prompt?.slice(0, 200) ?? "" } };
}

/** The whole list, if the call sets it. */
export function todosOf(tool: string, input: unknown): Todo[] | undefined {
  const list = tool === "write_todos" ? todoList().safeParse(input).data : undefined;
  return list?.todos
    .filter(({ status }) => status !== "cancelled")
    .map(({ description, status }, i) => ({
      id: `todo-${i}`,
      text: description,
      status: status === "completed" || status === "in_progress" ? status : "pending",
    }));
}
