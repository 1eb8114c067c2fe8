import * as z from "zod/mini";
import type { System } from "../../runtime/system.ts";
import type { AgentContext, Host, McpCall } from "../../state/context.ts";
import { loadContext } from "../../state/open-context.ts";
import { readSession } from "../../state/session.ts";

/** The agent that is calling an MCP tool. Codex names it in the call's `_meta`, which the model cannot set. */
export async function findCaller(
  system: System,
  host: Host,
  call: McpCall,
): Promise<AgentContext | undefined> {
  const turn = z.object({ session_id: z.string(), thread_id: z.optional(z.string()) });
  const ids = z.object({ "x-codex-turn-metadata": turn }).safeParse(call._meta).data?.[
    "x-codex-turn-metadata"
  ];
  const session = ids && (await readSession(system, ids.session_id));
  if (session?.host !== host.name) return undefined;
  // A subagent's thread id is the `agent_id` that its hooks get.
  const agent = ids?.thread_id === session.id ? undefined : ids?.thread_id;
  return loadContext(system, host, session, agent);
}
