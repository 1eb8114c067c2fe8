import { formatAge, TAG, type Words } from "@context-guardian/core/internal";
import { advance } from "../guard/advance.ts";
import { contextOf, type Guarded } from "../guard/context.ts";
import { isLive, sessionsOf } from "./sessions.ts";

const MAX_AGE = 7 * 24 * 60 * 60_000;
export const SHORT_ID = 8;

/** One line that says earlier work can be resumed. It quotes none of it, since it may not be wanted. */
export function offerOf({ session, snapshot }: Guarded, evenWithoutHandoff: boolean): Words | undefined {
  const { lastSave, resets } = snapshot.memory;
  // A handoff from an earlier context has been restored already.
  const unused = lastSave?.resets === resets ? lastSave : undefined;
  if (!unused && !evenWithoutHandoff) return undefined;
  const what = unused ? `a handoff from ${formatAge(Date.now() - unused.at)} ago` : "a checkpoint";
  const id = session.id.slice(0, SHORT_ID);
  const line = `${TAG} Earlier work in this project left ${what}. If the user wants to go on with it, /context-guardian:resume ${id} (or \`context-guardian resume --session ${id}\`) loads it.`;
  return { toAgent: line, toUser: line.replace("If the user wants to", "To") };
}

/** Offers an unused handoff, or the checkpoint of a session that died near its limit. */
export async function offerInNewSession({ system, session }: Guarded): Promise<Words> {
  for (const other of await sessionsOf(system, session.project)) {
    if (other.id === session.id || other.resumed || isLive(system, other)) continue;
    if (Date.now() - other.activeAt > MAX_AGE) break;
    const earlier = await contextOf(system, other).catch(() => undefined);
    if (!earlier) continue;
    const wasNearLimit = earlier.snapshot.state !== "normal";
    // It may have died between writing its handoff and the next step.
    if (!other.ended && wasNearLimit) await advance(earlier, { type: "look", at: other.activeAt });
    const offer = offerOf(earlier, !other.ended && wasNearLimit);
    if (offer) return offer;
  }
  return {};
}
