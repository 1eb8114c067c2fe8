import { isUneventful, limitIn } from "@context-guardian/core/internal";
import type { AgentContext } from "../../../state/context.ts";
import type { Payload } from "../payload.ts";
import type { Engine } from "./api.ts";
import { DOUBT, trafficOf } from "./measure.ts";

// Each call on `$` costs about a millisecond, and a whole step makes seven. So the main context is remembered
// from its last whole step, and while nothing could come of a step, one look at the count will do.

let remembered: AgentContext | undefined;

export function rememberContext(context: AgentContext | undefined): void {
  remembered = context;
}

/** Whether this is a tool step of the main agent, whose last event the mod has handled. */
export function followsHandledStep({ tool_calls, agent_id, session_id }: Payload): boolean {
  return !!tool_calls && !agent_id && remembered?.session.id === session_id;
}

export async function needsNoStep($: Engine, payload: Payload): Promise<boolean> {
  const { tool_calls: uses = [], model } = payload;
  if (!remembered || !followsHandledStep(payload)) return false;
  const { session, snapshot, policy } = remembered;
  if (session.model !== model) return false;
  // A skill's start changes the snapshot on disk.
  if (uses.some(({ tool_name }) => tool_name === "Skill")) return false;

  const used = (await $.session.usage()).context.tokens || null;
  return isUneventful(
    snapshot,
    { used, pending: trafficOf(payload), limit: limitIn(snapshot) },
    DOUBT,
    policy,
  );
}
