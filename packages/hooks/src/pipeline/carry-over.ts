import {
  type Checkpoint,
  cellOf,
  copyJournal,
  copyPins,
  handoffSavedAt,
  inheritedSnapshot,
  type Messages,
  marked,
  mergeMessages,
  openSnapshot,
  type ResetCause,
  readEarlier,
  readWork,
  renderPins,
  step,
  TAG,
  update,
  withEarlierHandoff,
} from "@context-guardian/core/internal";
import { resumedRecordPath } from "../handoff/paths.ts";
import { changeCheckpoint, takeCheckpoint } from "../journal/checkpoint.ts";
import type { AgentContext } from "../sessions/context.ts";
import { loadRelatedContext } from "../sessions/open-context.ts";
import { sessionFile, updateSession, worksIn } from "../sessions/session.ts";
import { offerOf } from "./offer.ts";
import { reset } from "./restore.ts";
import { checkForNewHandoff } from "./send-event.ts";

/**
 * Makes an earlier session's journal and handoff this one's, so that later resets restore them too.
 * @param forkedAt For a fork: what its parent did after this time is not the fork's.
 */
export async function copyEarlierWork(
  earlier: AgentContext,
  next: AgentContext,
  forkedAt?: number,
): Promise<void> {
  await checkForNewHandoff(earlier);
  const journal = await readEarlier(earlier, await takeCheckpoint(earlier), earlier.session.id);
  await changeCheckpoint(next, (own) => copyJournal(next, own, journal, forkedAt));

  if ((handoffSavedAt(earlier.snapshot) ?? 0) > (forkedAt ?? Infinity)) return;
  const handoff = await earlier.store.read(earlier.key, "handoff");
  await update(cellOf(next.store, next.key, "handoff"), (own) => own ?? handoff);
  await update(cellOf(next.store, next.key, "snapshot"), (stored) => {
    next.snapshot = withEarlierHandoff(openSnapshot(stored), earlier.snapshot);
    return JSON.stringify(next.snapshot);
  });
}

/** As `copyEarlierWork`, and the earlier session is no longer offered. */
export async function takeOver(earlier: AgentContext, next: AgentContext): Promise<void> {
  await copyEarlierWork(earlier, next);
  await updateSession(earlier.system, earlier.session, { resumed: true });
}

/** For a prompt that `resume` printed. It may come from another machine, where there is nothing to take over. */
export async function takeOverIfKnown(next: AgentContext, id: string): Promise<void> {
  const earlier = id === next.session.id ? undefined : await sessionFile(next.system, id).read();
  if (!earlier) return;
  const context = await loadRelatedContext(next, earlier);
  // Text from anywhere can name a session. Another project's counts only if `resume` really printed its prompt.
  if (worksIn(earlier, next.session.project) || (await next.system.stat(resumedRecordPath(context))))
    await takeOver(context, next);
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
  const { model, limits, statusline } = earlier.session;
  await updateSession(system, session, {
    continuedAfter: cause,
    model,
    limits,
    statusline: statusline && { ...statusline, used: undefined },
  });

  next.snapshot = inheritedSnapshot(earlier.snapshot);
  const { effects } = step(next.snapshot, { type: "reset", at: Date.now(), cause }, policy);
  if (!(await store.swap(key, "snapshot", undefined, JSON.stringify(next.snapshot)))) return {};
  if (effects.some(({ type }) => type === "restore")) {
    await takeOver(earlier, next);
    return reset(next, cause);
  }

  // The user may be changing the subject, so only their pins go along. The rest is only offered.
  const left = await takeCheckpoint(earlier);
  const journal = await readEarlier(earlier, left, earlier.session.id);
  const checkpoint = await changeCheckpoint(next, async (own) => {
    await copyPins(next, own, journal);
    own.clearedFrom = left.task === null ? left.clearedFrom : earlier.session.id;
  });
  await reset(next, cause);
  return mergeMessages(
    await pinsAfterClear(next, checkpoint),
    offerOf(earlier, left.task !== null, next.host) ?? {},
  );
}

async function pinsAfterClear(context: AgentContext, checkpoint: Checkpoint): Promise<Messages> {
  const pins = renderPins(await readWork(context, checkpoint));
  return pins
    ? {
        toAgent: marked(
          "notice",
          `${TAG} These lines were pinned before the /clear, and still hold.\n\n${pins}`,
        ),
      }
    : {};
}
