import {
  carryOver,
  cellOf,
  emptyCheckpoint,
  type Messages,
  openSnapshot,
  type ResetCause,
  step,
  update,
} from "@context-guardian/core/internal";
import { changeCheckpoint, takeCheckpoint } from "../journal/checkpoint.ts";
import type { AgentContext } from "../sessions/context.ts";
import { loadRelatedContext } from "../sessions/open-context.ts";
import { sessionFile, updateSession } from "../sessions/session.ts";
import { offerOf } from "./offer.ts";
import { reset } from "./restore.ts";
import { checkForNewHandoff } from "./send-event.ts";

/**
 * Makes an earlier session's checkpoint and handoff this one's, so that later resets restore them too.
 * @param until For a fork: what its parent did after this time is not the fork's.
 */
export async function copyEarlierWork(
  earlier: AgentContext,
  heir: AgentContext,
  until?: number,
): Promise<void> {
  await checkForNewHandoff(earlier);
  const whole = await takeCheckpoint(earlier);
  const isShared = ({ at }: { at: number }) => at <= (until ?? Infinity);
  const inherited = until
    ? { ...emptyCheckpoint(), prompts: whole.prompts.filter(isShared), edited: whole.edited.filter(isShared) }
    : whole;
  await changeCheckpoint(heir, (own) => carryOver(inherited, earlier.session.id, own));

  const save = earlier.snapshot.memory.lastSave;
  if (save && !isShared(save)) return;
  const handoff = await earlier.store.read(earlier.key, "handoff");
  await update(cellOf(heir.store, heir.key, "handoff"), (own) => own ?? handoff);
  await update(cellOf(heir.store, heir.key, "snapshot"), (stored) => {
    const snapshot = openSnapshot(stored);
    const lastSave = snapshot.memory.lastSave ?? (save && { ...save, resets: snapshot.memory.resets - 1 });
    heir.snapshot = { ...snapshot, memory: { ...snapshot.memory, lastSave } };
    return JSON.stringify(heir.snapshot);
  });
}

/** As `copyEarlierWork`, and the earlier session is no longer offered. */
export async function takeOver(earlier: AgentContext, heir: AgentContext): Promise<void> {
  await copyEarlierWork(earlier, heir);
  await updateSession(earlier.system, earlier.session, { resumed: true });
}

/** For a prompt that `resume` printed. It may come from another machine, where there is nothing to take over. */
export async function takeOverIfKnown(heir: AgentContext, id: string): Promise<void> {
  const earlier = id === heir.session.id ? undefined : await sessionFile(heir.system, id).read();
  if (earlier?.project === heir.session.project)
    await takeOver(await loadRelatedContext(heir, earlier), heir);
}

/** A reset across two sessions, as /clear and rotation make it: the machine moves on with the work. */
export async function continueFromSession(
  earlier: AgentContext,
  heir: AgentContext,
  cause: ResetCause,
): Promise<Messages> {
  const { system, store, key, session, policy } = heir;
  // A session with a snapshot has already inherited the earlier one's work.
  if ((await store.read(key, "snapshot")) !== undefined) return {};
  await checkForNewHandoff(earlier);
  const { model, limits, statusline } = earlier.session;
  await updateSession(system, session, {
    model,
    limits,
    statusline: statusline && { ...statusline, used: undefined },
  });

  heir.snapshot = { ...earlier.snapshot, memory: { ...earlier.snapshot.memory, justResetAt: null } };
  const { effects } = step(heir.snapshot, { type: "reset", at: Date.now(), cause }, policy);
  if (!(await store.swap(key, "snapshot", undefined, JSON.stringify(heir.snapshot)))) return {};
  if (effects.some(({ type }) => type === "restore")) {
    await takeOver(earlier, heir);
    return reset(heir, cause);
  }

  // The user may be changing the subject. Their words are carried along, and the rest waits to be asked for.
  const checkpoint = await takeCheckpoint(earlier);
  const prompts = checkpoint.prompts.map((prompt) => ({ ...prompt, cleared: true }));
  await changeCheckpoint(heir, (own) => ({ ...own, prompts: [...prompts, ...own.prompts] }));
  await reset(heir, cause);
  return (
    offerOf(
      earlier,
      checkpoint.prompts.some(({ cleared }) => !cleared),
      heir.host,
    ) ?? {}
  );
}
