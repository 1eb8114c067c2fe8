import * as z from "zod/mini";
import { anything, maybeText } from "../../pipeline/transcript/fields.ts";
import type { System } from "../../runtime/system.ts";
import type { Address } from "../../state/open-context.ts";
import type { ToolUse } from "./tools.ts";

const toolFields = { tool_use_id: maybeText, tool_input: anything, tool_response: anything };

const schema = z.object({
  hook_event_name: z.string(),
  session_id: z.string(),
  transcript_path: maybeText,
  cwd: maybeText,
  agent_id: maybeText,
  agent_type: maybeText,
  model: maybeText,
  permission_mode: maybeText,
  context_window: z.catch(z.optional(z.object({ context_window_size: z.number() })), undefined),
  tool_calls: z.optional(z.array(z.object({ tool_name: z.string(), ...toolFields }))),
  tool_name: maybeText,
  ...toolFields,
  /** PostToolUseFailure has this in place of a response. */
  error: maybeText,
  prompt: maybeText,
  prompt_id: maybeText,
  command_name: maybeText,
  command_args: maybeText,
  source: maybeText,
  trigger: maybeText,
  custom_instructions: anything,
  /** Added by our mod to a PreCompact that it can answer: the id of the conversation's last message. */
  last_row: maybeText,
  reason: maybeText,
  last_assistant_message: maybeText,
});

/** The fields of Claude Code's hook payloads that we use. Which are present depends on the event. */
export type Payload = z.infer<typeof schema>;

export function parsePayload(value: unknown): Payload {
  const { data, error } = schema.safeParse(value);
  if (data) return data;
  throw new Error(
    `Not a Claude Code hook payload: "${error?.issues[0]?.path.join(".")}" is missing or wrong`,
  );
}

export function addressOf({ env, home }: System, payload: Payload): Address {
  return {
    session: payload.session_id,
    agent: payload.agent_id || undefined,
    // `cwd` follows the agent's `cd`.
    cwd: env.CLAUDE_PROJECT_DIR || payload.cwd || home,
    transcript: payload.transcript_path ?? "",
    pid: Number(env.CLAUDE_PID) || undefined,
  };
}

/** The tools of a step, whether they come as a batch or one to an event. */
export function usesOf(payload: Payload): ToolUse[] {
  const { tool_calls, tool_name, tool_use_id, tool_input, tool_response, error } = payload;
  if (tool_calls) return tool_calls;
  const isResult = tool_name && payload.hook_event_name.startsWith("PostToolUse");
  return isResult ? [{ tool_name, tool_use_id, tool_input, tool_response: tool_response ?? error }] : [];
}
