import * as z from "zod/mini";
import { anything, maybeText } from "../../../pipeline/transcript/fields.ts";
import type { System } from "../../../runtime/system.ts";
import type { Address } from "../../../state/open-context.ts";

const schema = z.object({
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
  /** Codex only, from here. */
  agent_id: maybeText,
  model: maybeText,
  trigger: maybeText,
  last_assistant_message: maybeText,
  /** Gemini CLI only: all that the model said in the turn. */
  prompt_response: maybeText,
});

/** The fields that we use of Codex's and Gemini CLI's hook payloads. Which are present depends on the event. */
export type Payload = z.infer<typeof schema>;

export function parsePayload(host: string, value: unknown): Payload {
  const { data, error } = schema.safeParse(value);
  if (data) return data;
  throw new Error(`Not a ${host} hook payload: "${error?.issues[0]?.path.join(".")}" is missing or wrong`);
}

export function addressOf({ home, env }: System, payload: Payload): Address {
  const { session_id: session, agent_id: agent, transcript_path: transcript = "", cwd = home } = payload;
  // Neither host tells its process id. Our shell names its own parent, since ours may be a shim for Node.
  // On Windows our parent is a shell that does not.
  const isChildOfHost = isRunByManifest() && process.platform !== "win32";
  const pid = isChildOfHost ? Number(env.CONTEXT_GUARDIAN_HOST_PID) || process.ppid : undefined;
  return agent
    ? { session, agent, cwd, pid, transcript: "", agentTranscript: transcript }
    : { session, cwd, pid, transcript };
}

/** Our manifests pass this flag. A hook in the user's own settings may have other limits, and a wrapper for a parent. */
export function isRunByManifest(): boolean {
  return process.argv.includes("--manifest");
}
