import { GAPS, handoffSavedAt, limitIn, standingNotes, TAG } from "@context-guardian/core/internal";
import type { AgentContext } from "../state/context.ts";
import type { Measurement } from "../state/measurement.ts";
import type { EventHost, HostEvent, Outcome } from "./host.ts";
import { journalOf } from "./journal.ts";
import { beforeCompaction, restoreAfterReset, restoreAgain } from "./restore.ts";
import { decidesToSkipSummary } from "./send-event.ts";

interface Turn {
  context: AgentContext;
  host: Pick<EventHost<never>, "findStanding" | "whySummarised">;
  measure(): Promise<Measurement>;
  room: number | undefined;
}

/** Gives what stands in place of the summary, or else the advice for the host's summariser. */
export async function answerCompaction(
  turn: Turn,
  { automatic, hasInstructions }: Extract<HostEvent, { type: "compactionProposed" }>,
): Promise<Outcome> {
  const measurement = await turn.measure();
  const advice = await beforeCompaction(turn.context, measurement, automatic);
  const skips = await decidesToSkipSummary(turn.context, hasInstructions);
  return (skips && (await compactInstantly(turn, measurement, restoreAfterReset))) || advice;
}

/**
 * Carries out the machine's `skipSummary`. Nothing but the journal will be left of this context, so any doubt
 * about it gives undefined, and the host then summarises.
 * @param restore Starts the new context.
 */
export async function compactInstantly(
  turn: Turn,
  measurement: Measurement,
  restore: typeof restoreAfterReset,
): Promise<Outcome | undefined> {
  const { context, room } = turn;
  try {
    const doubt = await doubtAboutJournal(context, measurement);
    if (doubt) {
      context.warnings.push({ topic: doubt, text: `This compaction is left to the host, since ${doubt}.` });
      return undefined;
    }
    const standing = await standingNotesOf(turn);
    const { toAgent, toUser } = await restore(context, "instant", room);
    return toAgent ? { inPlaceOfSummary: [toAgent, ...standing], toUser } : undefined;
  } catch (error) {
    await context.system.log(error);
    return undefined;
  }
}

/** After a summary that the user has asked to be spared, tells them why the host wrote it all the same. */
export async function explainSummary({ context, host }: Turn): Promise<void> {
  const why = context.policy.compaction === "instant" && host.whySummarised?.(context);
  if (why && (await decidesToSkipSummary(context, false)))
    context.warnings.push({ topic: "summarised", text: `This compaction could not be instant: ${why}.` });
}

/** For a context whose record a rewind has taken away. It has no summary, so it would be left with nothing. */
export async function replaceLostRecord(turn: Turn): Promise<Outcome> {
  const { toAgent = "" } = await restoreAgain(turn.context, turn.room);
  return {
    inPlaceOfSummary: [toAgent, ...(await standingNotesOf(turn))],
    toUser: `${TAG} The rewind took the record out of the context, so it is given again.`,
  };
}

async function doubtAboutJournal(
  context: AgentContext,
  { isAheadOf }: Measurement,
): Promise<string | undefined> {
  const journal = journalOf(context);
  const head = await journal.update();
  if (head.unreadable) return "part of the transcript was not understood";
  if (isAheadOf?.(head)) return "the transcript lacks the latest messages";
  const { handoff, gaps } = await journal.read();
  if (gaps.includes(GAPS.damage)) return "part of the journal is damaged";
  return handoff && handoff.at === handoffSavedAt(context.snapshot)
    ? undefined
    : "the handoff was taken back";
}

async function standingNotesOf({ context, host }: Turn): Promise<string[]> {
  return standingNotes((await host.findStanding?.(context)) ?? [], limitIn(context.snapshot));
}
