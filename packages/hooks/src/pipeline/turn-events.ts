import type { Consequences } from "@context-guardian/core/internal";
import {
  awaitsRotation,
  CORRECTION_OPENING,
  continuationPrompt,
  INITIAL_SNAPSHOT,
  isAfterStart,
  type Messages,
  mergeMessages,
  REPEAT_OPENING,
  reportOf,
  resumedBy,
} from "@context-guardian/core/internal";
import type { AgentContext } from "../state/context.ts";
import { saveSkillCosts } from "../state/learned-costs.ts";
import type { Measurement } from "../state/measurement.ts";
import { updateSession } from "../state/session.ts";
import { takeOverIfKnown } from "./carry-over.ts";
import type { EventHost, Outcome, TurnEvent } from "./host.ts";
import { compactInstantly } from "./instant.ts";
import { updateJournal } from "./journal.ts";
import { observe } from "./observe.ts";
import { resetInPlace, restoreAgain, restoreOnce } from "./restore.ts";
import { type EventResult, sendEvent } from "./send-event.ts";
import { continueAtFirstPrompt } from "./session-events.ts";

/** What the events of a turn are handled with. */
export interface Turn {
  context: AgentContext;
  host: Pick<
    EventHost<never>,
    | "emergencyRemark"
    | "cannotWrite"
    | "findClearedSession"
    | "recordWatch"
    | "recordMissedRewind"
    | "findStanding"
    | "whySummarised"
  >;
  measure(): Promise<Measurement>;
  /** The most characters that the answer can hold, if not the host's usual number. */
  room: number | undefined;
}

type Of<Type> = Extract<TurnEvent, { type: Type }>;

export async function onStep(turn: Turn, event: Of<"step">): Promise<Outcome> {
  const result = await restoreAndObserve(turn, event);
  return result.leaves === "rotation" ? rotate(turn.context) : result;
}

export async function onPrompt(turn: Turn, event: Of<"prompt">): Promise<Outcome> {
  const { context, host } = turn;
  const isLateStart = !context.host.abilities.addsContextAtStart && context.snapshot === INITIAL_SNAPSHOT;
  const carriedOver = isLateStart ? await continueAtFirstPrompt(context, host) : undefined;
  const resumed = resumedBy(event.text);
  if (resumed) await takeOverIfKnown(context, resumed);
  const result = await restoreAndObserve(turn, event);
  return { ...result, ...mergeMessages(carriedOver, result) };
}

export async function onStopping(turn: Turn, event: Of<"stopping">): Promise<Outcome> {
  const { context } = turn;
  const measurement = await measureAndLearn(turn, event);
  // Nothing can be restored here without continuing the turn, so a compaction is left for the next prompt to find.
  const observed = hasUnreportedCompaction(context, measurement)
    ? undefined
    : await observeOnNode(turn, event, measurement);
  if (observed?.holdsTurn) return { toAgent: observed.toAgent, toUser: observed.toUser, holdsTurn: true };

  // Whoever starts the fresh context reports that end of turn.
  if (context.host.abilities.rotates === "external" && awaitsRotation(context.snapshot))
    return { toUser: observed?.toUser };
  const ended = await sendEvent(context, { type: "turnEnded", report: reportOf(event.message)?.report });
  await saveSkillCosts(context, ended);
  return ended.leaves === "rotation" ? rotate(context) : { toUser: mergeMessages(observed, ended).toUser };
}

async function restoreAndObserve(
  turn: Turn,
  event: TurnEvent,
): Promise<Outcome & Pick<Consequences, "leaves">> {
  const measurement = await measureAndLearn(turn, event);
  const restored = await restoreIfNeeded(turn, measurement);
  if (restored?.toAgent && event.type === "step")
    await turn.host.recordWatch?.start(turn.context).catch(turn.context.system.log);
  const observed = await observeOnNode(turn, event, measurement);
  const { leaves } = observed;
  const compacted = leaves === "instant" && (await compactInstantly(turn, measurement, resetInPlace));
  return { ...(compacted || mergeMessages(restored, observed)), leaves };
}

/** A compaction that the user asks for comes between turns, so one that is found within a turn was automatic. */
async function measureAndLearn({ context, measure }: Turn, event: TurnEvent): Promise<Measurement> {
  const measurement = await measure();
  const { compactedFrom, learning } = measurement;
  if (!compactedFrom || event.type === "prompt" || !hasUnreportedCompaction(context, measurement))
    return measurement;
  await learning?.learn(compactedFrom).catch(context.system.log);
  return measure();
}

async function restoreIfNeeded(
  { context, host, room }: Turn,
  measurement: Measurement,
): Promise<Messages | undefined> {
  const isLost = await host.recordWatch?.takeLoss(context);
  if (hasUnreportedCompaction(context, measurement)) return restoreOnce(context, room);
  if (isLost) return restoreAgain(context, room, REPEAT_OPENING);
  const isWrong = measurement.compactedAt !== undefined && host.recordMissedRewind?.(context);
  return isWrong ? restoreAgain(context, room, CORRECTION_OPENING) : undefined;
}

/** Some hosts never report a compaction, and on the others that hook may be missing or may have failed. */
function hasUnreportedCompaction({ snapshot }: AgentContext, { compactedAt }: Measurement): boolean {
  return compactedAt !== undefined && isAfterStart(snapshot, compactedAt);
}

function observeOnNode(
  { context, host }: Turn,
  event: TurnEvent,
  measurement: Measurement,
): Promise<EventResult> {
  return observe(context, event, measurement, {
    updateJournal,
    emergencyRemark: host.emergencyRemark,
    cannotWrite: host.cannotWrite,
  });
}

async function rotate(context: AgentContext): Promise<Outcome> {
  const { system, session, host } = context;
  const { toAgent, toUser } = await resetInPlace(context, "rotation");
  if (host.abilities.rotates === "atTurnEnd") {
    const rotatedTranscripts = [...(session.rotatedTranscripts ?? []), session.transcript];
    await updateSession(system, session, { rotatedTranscripts }).catch(system.log);
  }
  return { freshContext: continuationPrompt(toAgent), toUser };
}
