import type { Messages } from "@context-guardian/core/internal";
import { continueFromSession } from "../../pipeline/carry-over.ts";
import { offerInNewSession } from "../../pipeline/offer.ts";
import { type AgentContext, loadContext } from "../../sessions/context.ts";
import { sessionsOf } from "../../sessions/list.ts";
import { updateSession } from "../../sessions/session.ts";

/**
 * What a new session gets from the one that /clear left. One Codex server runs every terminal's sessions, and
 * ends a cleared one only a minute later, so that one is known only if no other was open in the project.
 */
export async function afterCodexClear(context: AgentContext): Promise<Messages> {
  const { system, session } = context;
  // This event waits for the first prompt, but a version 7 UUID opens with the time at which it was made.
  const clearedAt = Number.parseInt(session.id.replace("-", "").slice(0, 12), 16);
  const [previous, ...others] = (await sessionsOf(system, session.project)).filter(
    ({ id, pid, resumed, ended }) =>
      id !== session.id && pid && pid === session.pid && !resumed && (!ended || ended.at > clearedAt),
  );
  if (!previous || others.length) return offerInNewSession(context);
  await updateSession(system, previous, { ended: { at: clearedAt, reason: "clear" } });
  return continueFromSession(await loadContext(system, previous), context, "clear");
}
