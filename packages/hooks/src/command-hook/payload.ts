import * as z from "zod/mini";
import { anything, maybeText } from "../transcript/fields.ts";

/** The fields that we use of Codex's and Gemini CLI's hook payloads. Which are present depends on the event. */
export interface Payload {
  hook_event_name: string;
  session_id: string;
  transcript_path?: string;
  cwd?: string;
  source?: string;
  reason?: string;
  prompt?: string;
  tool_name?: string;
  tool_input?: unknown;
  tool_response?: unknown;
  /** Codex only, from here. */
  agent_id?: string;
  model?: string;
  last_assistant_message?: string;
  /** Gemini CLI only: all that the model said in the turn. */
  prompt_response?: string;
}

const schema: z.ZodMiniType<Payload> = z.object({
  hook_event_name: z.string(),
  session_id: z.string(),
  transcript_path: maybeText,
  cwd: maybeText,
  source: maybeText,
  reason: maybeText,
  prompt: maybeText,
  tool_name: maybeText,
  tool_input: anything,
  tool_response: anything,
  agent_id: maybeText,
  model: maybeText,
  last_assistant_message: maybeText,
  prompt_response: maybeText,
});

export function parsePayload(host: string, value: unknown): Payload {
  const { data, error } = schema.safeParse(value);
  if (data) return data;
  throw new Error(`Not a ${host} hook payload: "${error?.issues[0]?.path.join(".")}" is missing or wrong`);
}
