import {
  formatAge,
  handoffSavedAt,
  hasUnusedHandoff,
  type Messages,
  TAG,
} from "@context-guardian/core/internal";
import type { AgentContext, Host } from "../state/context.ts";
import { safeName } from "../state/folder.ts";
import { isLive, type ListedSession } from "../state/liveness.ts";
import { loadContext } from "../state/open-context.ts";
import { worksIn } from "../state/session.ts";
import { checkForNewHandoff } from "./send-event.ts";

const MAX_AGE = 7 * 24 * 60 * 60_000;

/** As much of an id as tells sessions apart. A version 7 UUID opens with the time, and so may an id after a prefix. */
export function shortId(id: string): string {
  if (/^[a-z]+_/.test(id)) return id.slice(0, 16);
  return id.slice(0, /^\w{8}-\w{4}-7/.test(id) ? 13 : 8);
}

/** One line that says earlier work can be resumed. It quotes none of it, since it may not be wanted. */
export function offerOf(
  { session, snapshot }: AgentContext,
  evenWithoutHandoff: boolean,
  toHost: Host,
): Messages | undefined {
  const savedAt = hasUnusedHandoff(snapshot) ? handoffSavedAt(snapshot) : undefined;
  if (!savedAt && !evenWithoutHandoff) return undefined;
  const what = savedAt
    ? `a handoff from ${formatAge(Date.now() - savedAt)} ago`
    : "a record of its prompts and progress";
  const id = shortId(safeName(session.id));
  const command = `context-guardian resume --session ${id}`;
  const { launcher, resumeSkill } = toHost.abilities;
  const how = launcher
    ? `starting a session with \`${launcher} "$(${command})"\``
    : `${resumeSkill} ${id} (or \`${command}\`)`;
  const line = `${TAG} Earlier work in this project left ${what}. If the user wants to go on with it, ${how} loads it.`;
  return { toAgent: line, toUser: line.replace("If the user wants to", "To") };
}

/** Offers an unused handoff, or the record of a session that died near its limit. */
export async function offerInNewSession(
  context: AgentContext,
  candidates: ListedSession[],
): Promise<Messages> {
  const { system, session, host } = context;
  for (const other of candidates) {
    if (!worksIn(other, session.project) || other.resumed || isLive(system, other)) continue;
    if (Date.now() - other.activeAt > MAX_AGE) break;
    const earlier = await loadContext(context.system, context.host, other).catch(() => undefined);
    if (!earlier) continue;
    const wasNearLimit = earlier.snapshot.state !== "normal";
    // It may have died between writing its handoff and the next step.
    if (!other.ended && wasNearLimit) await checkForNewHandoff(earlier, other.activeAt);
    const offer = offerOf(earlier, !other.ended && wasNearLimit, host);
    if (offer) return offer;
  }
  return {};
}
