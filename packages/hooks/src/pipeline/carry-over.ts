import {
  cellOf,
  consequencesOf,
  handoffSavedAt,
  inheritedSnapshot,
  type Messages,
  mergeMessages,
  openSnapshot,
  pinsAfterClear,
  type ResetCause,
  step,
  update,
  withEarlierHandoff,
} from "@context-guardian/core/internal";
import type { AgentContext } from "../state/context.ts";
import { loadContext } from "../state/open-context.ts";
import { readSession, updateSession, worksIn } from "../state/session.ts";
import { journalOf, updateJournal } from "./journal.ts";
import { offerOf } from "./offer.ts";
import { restoreAfterReset } from "./restore.ts";
import { checkForNewHandoff } from "./send-event.ts";

/**
 * Puts an earlier session's journal in front of this one's, so that later resets restore its work too.
 * @param forkedAt For a fork: what its parent did after this time is not the fork's.
 */
export async function continueWork(
  earlier: AgentContext,
  next: AgentContext,
  forkedAt?: number,
): Promise<void> {
  await checkForNewHandoff(earlier);
  await updateJournal(earlier);
  // Noted first, so that the clean-up never finds the earlier session unneeded.
  await updateSession(earlier.system, earlier.session, ({ continuedBy = [] }) => ({
    continuedBy: [...new Set([...continuedBy, next.session.id])],
  }));
  await journalOf(next).continueFrom(earlier.session.id, forkedAt);

  if ((handoffSavedAt(earlier.snapshot) ?? 0) > (forkedAt ?? Infinity)) return;
  await update(cellOf(next.store, next.key, "snapshot"), (stored) => {
    next.snapshot = withEarlierHandoff(openSnapshot(stored), earlier.snapshot);
    return JSON.stringify(next.snapshot);
  });
}

/** As `continueWork`, and the earlier session is no longer offered. */
export async function takeOver(earlier: AgentContext, next: AgentContext): Promise<void> {
  await continueWork(earlier, next);
  await updateSession(earlier.system, earlier.session, { resumed: true });
}

/** For a prompt that `resume` printed. It may come from another machine, where there is nothing to take over. */
export async function takeOverIfKnown(next: AgentContext, id: string): Promise<void> {
  const earlier = id === next.session.id ? undefined : await readSession(next.system, id);
  // Text from anywhere can name a session. Another project's counts only if `resume` really printed its prompt.
  if (earlier && (worksIn(earlier, next.session.project) || earlier.isPrinted))
    await takeOver(await loadContext(next.system, next.host, earlier), next);
}

/** A reset that starts a new session, as /clear and rotation do. The new session inherits the snapshot. */
export async function continueFromSession(
  earlier: AgentContext,
  next: AgentContext,
  cause: ResetCause,
): Promise<Messages> {
  const { system, store, key, session, policy } = next;
  // A session with a snapshot has already inherited the earlier one's work.
  if ((await store.read(key, "snapshot")) !== undefined) return {};
  await checkForNewHandoff(earlier);
  const { model, limits } = earlier.session;
  await updateSession(system, session, {
    continuedAfter: cause,
    ...(earlier.session.host === session.host && {
      model,
      limits,
      ...next.host.fieldsAfterClear?.(earlier.session),
    }),
  });

  next.snapshot = inheritedSnapshot(earlier.snapshot);
  const { effects } = step(next.snapshot, { type: "reset", at: Date.now(), cause }, policy);
  if (!(await store.swap(key, "snapshot", undefined, JSON.stringify(next.snapshot)))) return {};
  if (consequencesOf(effects).restores) {
    await takeOver(earlier, next);
    return restoreAfterReset(next, cause);
  }

  // The user may be changing the subject, so only their pins go along. The rest is only offered.
  const left = await updateJournal(earlier);
  const journal = journalOf(next);
  await journal.startAfresh(
    await journalOf(earlier).pins(),
    left.task === null ? left.clearedFrom : earlier.session.id,
  );
  await restoreAfterReset(next, cause);
  return mergeMessages(
    { toAgent: pinsAfterClear(await journal.read()) },
    offerOf(earlier, left.task !== null, next.host) ?? {},
  );
}
