import type { Messages } from "@context-guardian/core/internal";
import { continueFromSession } from "../../pipeline/carry-over.ts";
import { type AgentContext, loadContext } from "../../sessions/context.ts";
import { findPreviousSession } from "../../sessions/list.ts";

/** What a session's first prompt gets from the session before it in the same process, if /clear ended that. */
export async function afterGeminiClear(context: AgentContext): Promise<Messages> {
  const previous = await findPreviousSession(context.system, context.session);
  if (previous?.ended?.reason !== "clear" || previous.project !== context.session.project) return {};
  return continueFromSession(await loadContext(context.system, previous), context, "clear");
}
