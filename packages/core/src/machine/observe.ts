import { digestOf } from "../hash.ts";
import type { Effect, Flaw, GuardianEvent, HandoffFile, Reading } from "./events.ts";
import { findFlaw } from "./handoff-text.ts";
import { notices } from "./notices.ts";
import { afterHandoffOf, type Context, firstCountOf, hasFallen, percentOf, tokensAfter } from "./rules.ts";

export type Observed = Extract<GuardianEvent, { type: "step" | "prompt" | "stopping" | "look" }>;

/** The internal events that `observe` raises, and that the states react to. */
export type Finding =
  | { type: "saved" }
  /** Raised after the others, on hosts that can rotate after any step. */
  | { type: "betweenSteps"; justSaved: boolean; alwaysSummarises?: boolean }
  | { type: "fell" | "measured"; at: number; step?: string; flaw?: Flaw; ending: boolean };

export interface Outcome {
  context: Context;
  effects: Effect[];
  finding?: Finding;
}

/** FAT stamps files in steps of two seconds, and even ext4's clock trails the process's. */
const CLOCK_TOLERANCE_MS = 2000;

/** Applies an event's reading and handoff to the context, and says which internal event follows. */
export function observe(before: Context, event: Observed): Outcome {
  const step = "id" in event ? event.id : undefined;
  // When two hooks report one reset, the slower one is still looking at the old context's file.
  const isFromBeforeReset =
    event.type === "look" && !event.reading && (event.handoff?.modifiedAt ?? 0) < (before.justResetAt ?? 0);
  if (isFromBeforeReset) return { context: before, effects: [] };

  const context: Context = { ...before, justResetAt: null, startedAt: before.startedAt ?? event.at };
  const effects: Effect[] = [];

  if (event.reading) Object.assign(context, applyReading(before, event.reading, step));
  if (event.handoff) context.sighted = true;
  const verdict = event.handoff && checkHandoff(context, event.handoff, event.at);
  if (event.handoff && verdict?.isNew) {
    Object.assign(context, recordSave(context, event.handoff, event.at));
    effects.push({ type: "keep", text: event.handoff.text });
  } else if (event.type === "step") {
    context.worked = true;
  }
  if (event.type === "prompt" && event.typed) {
    Object.assign(context, { prompts: context.prompts + 1, rotations: 0, toldToEnd: false });
  }

  const wasReminded = step !== undefined && context.reminded.includes(step);
  if (!wasReminded && (event.type === "step" || event.type === "prompt"))
    effects.push(...notices(context, event.at));

  if (context.crossing && verdict?.isNew && !verdict.flaw)
    return { context: { ...context, crossing: null }, effects, finding: { type: "saved" } };
  if (wasReminded || !mayAsk(context, event)) return { context, effects };
  const ending = event.type === "stopping";
  // An agent that ends its turn because it was told to still needs its rotation, or the job would end there.
  const type = hasFallen(context) && !(ending && context.toldToEnd) ? "fell" : "measured";
  return { context, effects, finding: { type, at: event.at, step, flaw: verdict?.flaw, ending } };
}

function applyReading(context: Context, reading: Reading, step: string | undefined): Partial<Context> {
  const { used, limit } = reading;
  const tokens = tokensAfter(context, reading, step !== undefined && step === context.lastStep);
  return {
    tokens,
    used,
    limit,
    peak: Math.max(context.peak, percentOf({ tokens, limit })),
    firstCount: firstCountOf(context, used),
    lastStep: step ?? null,
    limitAssumed: reading.limitAssumed ?? context.limitAssumed,
    refuses: reading.atLimit === "refuses",
    canRotate: reading.canRotate ?? false,
    hostCompacts: reading.hostCompacts ?? false,
  };
}

/** `isNew` means worth keeping. A new handoff with no flaw is the one that was due. */
function checkHandoff(context: Context, handoff: HandoffFile, now: number): { isNew: boolean; flaw?: Flaw } {
  const crossedAt = context.crossing?.at ?? now;
  if (!handoff.flaw && context.seen[handoff.path ?? ""] === digestOf(handoff.text)) {
    return { isNew: false, flaw: handoff.modifiedAt >= crossedAt ? "unchanged" : undefined };
  }
  const flaw = handoff.flaw ?? findFlaw(handoff.text);
  if (flaw) return { isNew: false, flaw };
  // The text has changed since the last look, so small differences between clocks are forgiven.
  const clockWentBack = now < crossedAt - CLOCK_TOLERANCE_MS;
  const isOld = context.crossing && !clockWentBack && handoff.modifiedAt < crossedAt - CLOCK_TOLERANCE_MS;
  return { isNew: true, flaw: isOld ? "old" : undefined };
}

function recordSave(
  context: Context,
  { text, path, modifiedAt }: HandoffFile,
  now: number,
): Partial<Context> {
  const { tokens, resets, lastSave, seen } = context;
  const digest = digestOf(text);
  return {
    seen: { ...seen, [path ?? ""]: digest },
    lastSave: {
      at: Math.min(modifiedAt, now),
      path: path ?? null,
      digest,
      tokens,
      resets,
      beforeFall: false,
      repeats: lastSave?.digest === digest && lastSave.resets < resets,
    },
  };
}

/** The end of a turn is held up only under `stop` and `rotate`, and never once the agent has reported a status. */
function mayAsk(context: Context, event: Observed): boolean {
  if (event.type !== "stopping") return event.type !== "look";
  const after = afterHandoffOf(context, context.policy);
  if (context.toldToEnd || after === "rotate") return !event.report;
  return after === "stop";
}
