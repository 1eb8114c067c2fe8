import type { Words } from "@context-guardian/core/internal";
import { offerInNewSession } from "../chores/offer.ts";
import { sessionsOf } from "../chores/sessions.ts";
import { succeed } from "../chores/succession.ts";
import { contextOf, type Guarded } from "../guard/context.ts";
import { amendSession } from "../state/session.ts";

/**
 * What a new session gets from the one that /clear left. One Codex server runs every terminal's sessions, and
 * ends a cleared one only a minute later, so that one is known only if no other was open in the project.
 */
export async function afterCodexClear(guarded: Guarded): Promise<Words> {
  const { system, session } = guarded;
  // This event waits for the first prompt, but a version 7 UUID opens with the time at which it was made.
  const clearedAt = Number.parseInt(session.id.replace("-", "").slice(0, 12), 16);
  const [previous, ...others] = (await sessionsOf(system, session.project)).filter(
    ({ id, pid, resumed, ended }) =>
      id !== session.id && pid && pid === session.pid && !resumed && (!ended || ended.at > clearedAt),
  );
  if (!previous || others.length) return offerInNewSession(guarded);
  await amendSession(system, previous, { ended: { at: clearedAt, reason: "clear" } });
  return succeed(await contextOf(system, previous), guarded, "clear");
}
