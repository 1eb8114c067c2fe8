import {
  kindOfNote,
  type Messages,
  marked,
  mergeMessages,
  pinsNote,
  STATUS_RULE,
  TAG,
} from "@context-guardian/core/internal";
import { userConfigFile } from "../runtime/project.ts";
import { maskSecrets } from "../runtime/secrets/mask.ts";
import { cleanUp } from "../state/clean-up.ts";
import type { AgentContext } from "../state/context.ts";
import { candidateSessions, findPreviousSession } from "../state/list.ts";
import type { ListedSession } from "../state/liveness.ts";
import { isStartedByRun, loadContext, markInContext } from "../state/open-context.ts";
import { projectPins } from "../state/project-pins.ts";
import { readSession, updateSession } from "../state/session.ts";
import { continueFromSession, continueWork } from "./carry-over.ts";
import type { EventHost, HostEvent, StartSource } from "./host.ts";
import { addToJournal, updateJournal } from "./journal.ts";
import { offerInNewSession } from "./offer.ts";
import { restoreAgain } from "./restore.ts";
import { checkForNewHandoff } from "./send-event.ts";

type SessionHooks = Pick<
  EventHost<never>,
  "prepareSession" | "findClearedSession" | "findForkParent" | "forkLacksRecord"
>;

const FOR_GOOD = 36_500;

/** Opens or reopens a session, and gives it the earlier work that it goes on with, or an offer of some. */
export async function startSession(
  context: AgentContext,
  host: SessionHooks,
  { source, model, cwd }: Extract<HostEvent, { type: "sessionStarted" }>,
  room?: number,
): Promise<Messages> {
  const { system, session } = context;
  await updateSession(system, session, {
    ended: undefined,
    resumed: undefined,
    model: model ?? session.model,
    cwd: cwd ?? session.cwd,
    processStart: session.pid ? system.processes?.startOf(session.pid) : undefined,
    ...(source === "fork" && { forkedAt: Date.now() }),
  });
  await host.prepareSession?.(context, source);
  if (source === "resume")
    await addToJournal(context, { type: "restarted", at: Date.now() }).catch(system.log);

  if (source === "fork" && host.forkLacksRecord?.(context)) {
    await continueIfForked(context, host);
    return restoreAgain(context, room);
  }

  const messages = isStartedByRun(system, session)
    ? await startUnderRun(context, source)
    : await earlierWork(context, host, source);
  // The user's config may well ask for sessions to be kept longer, in the part that cannot be read.
  const isUnsure = context.mistakes.some((mistake) => mistake.startsWith(userConfigFile(system)));
  const days = isUnsure ? FOR_GOOD : context.policy.retentionDays;
  await cleanUp(system, session.id, days).catch(system.log);
  if (!context.host.abilities.addsContextAtStart) return { toUser: messages.toUser };
  return source === "fork" ? messages : withProjectPins(context, messages);
}

async function startUnderRun(context: AgentContext, source: StartSource): Promise<Messages> {
  if (source !== "startup") return {};
  const previousId = context.system.env.CONTEXT_GUARDIAN_CONTINUES;
  const previous = previousId && (await readSession(context.system, previousId));
  if (previous)
    return continueFromSession(
      await loadContext(context.system, context.host, previous),
      context,
      "rotation",
    );
  // Said here, so that the task reaches the model, and the record, as the user wrote it.
  const notice = [
    `${TAG} This task runs unattended. ${STATUS_RULE}`,
    context.system.env.CONTEXT_GUARDIAN_RUN_NOTE,
  ];
  return { toAgent: marked("notice", notice.filter(Boolean).join("\n\n")) };
}

async function earlierWork(
  context: AgentContext,
  host: SessionHooks,
  source: StartSource,
): Promise<Messages> {
  if (source !== "startup" && source !== "clear") return {};
  const candidates = await candidateSessions(context.system, context.session);
  const offer = () => offerInNewSession(context, candidates);
  if (source === "startup") return offer();
  if (context.host.abilities.addsContextAtStart)
    return (await continueAfterClear(context, host, candidates)) ?? offer();
  // The first prompt will carry the work over, but only a process id can link the two sessions.
  return context.session.pid ? {} : offer();
}

/** For a host that takes no context at a session's start: goes on from a session that /clear has ended. */
export async function continueAtFirstPrompt(
  context: AgentContext,
  host: Pick<SessionHooks, "findClearedSession">,
): Promise<Messages> {
  const candidates = await candidateSessions(context.system, context.session);
  return withProjectPins(context, await continueAfterClear(context, host, candidates, { onlyIfEnded: true }));
}

/** Gives a context the repository's pins, unless it has had just these, or they come in a record. */
async function withProjectPins(context: AgentContext, messages: Messages = {}): Promise<Messages> {
  const pins = await projectPins(context.system, context.session, maskSecrets);
  const isNews = pins.length && (await markInContext(context, `pins ${pins.map(({ id }) => id)}`).set());
  if (!isNews || kindOfNote(messages.toAgent ?? "") === "restore") return messages;
  const opening = "The user has pinned these lines for every session in this repository.";
  return mergeMessages({ toAgent: pinsNote(pins, opening) }, messages);
}

/**
 * Goes on from the session that /clear has left. Undefined if there is none.
 * @param onlyIfEnded Set when this session is not known to have started with /clear.
 */
async function continueAfterClear(
  context: AgentContext,
  host: Pick<SessionHooks, "findClearedSession">,
  candidates: ListedSession[],
  { onlyIfEnded = false } = {},
): Promise<Messages | undefined> {
  const { system, session } = context;
  const previous = await (host.findClearedSession?.(context, candidates) ??
    findPreviousSession(session, candidates));
  if (!previous) return undefined;
  if (onlyIfEnded && (previous.ended?.reason !== "clear" || previous.project !== session.project))
    return undefined;
  const cause = previous.id === system.env.CONTEXT_GUARDIAN_ROTATING ? "rotation" : "clear";
  return continueFromSession(await loadContext(context.system, context.host, previous), context, cause);
}

/** Gives a forked session the earlier contexts of its parent, as soon as the host shows which that is. */
export async function continueIfForked(context: AgentContext, host: SessionHooks): Promise<void> {
  const { system, session, agent } = context;
  if (agent || !session.forkedAt) return;
  const parent = await host.findForkParent?.(context);
  if (parent === "unknownYet") return;
  if (parent)
    await continueWork(await loadContext(context.system, context.host, parent), context, session.forkedAt);
  await updateSession(system, session, { forkedAt: undefined });
}

export async function endSession(context: AgentContext, reason = "other"): Promise<void> {
  // Hosts allow little time here, so what is quick and matters most goes first.
  await updateSession(context.system, context.session, { ended: { at: Date.now(), reason } });
  await checkForNewHandoff(context);
  await updateJournal(context);
}
