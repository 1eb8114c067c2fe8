import { assertEvent, assign, emit, enqueueActions, setup } from "xstate";
import type { Config } from "../policy/config.ts";
import type { Effect, GuardianEvent, ReminderKind } from "./events.ts";
import { type Finding, observe } from "./observe.ts";
import {
  canSkipSummary,
  isAboutToCompact,
  overflowsAfter,
  rotationAtStep,
  rotationAtTurnEnd,
} from "./rotation.ts";
import { afterHandoffOf, type Context, hasFallen, isStale, type Level, levelOf, percentOf } from "./rules.ts";
import { NEW_CLIMB } from "./snapshot.ts";

/** Two reports of a reset this close together, with nothing between them, are the same reset. */
const DUPLICATE_RESET_MS = 3000;
/** How many step ids are kept, so that a step with parallel tools gets only one reminder. */
const REMEMBERED_STEPS = 32;

/** Names the action below. xstate cannot infer the type of one action of a `setup` inside another. */
const report = (effect: Effect) => ({ type: "report", params: effect }) as never;

/** The guards and actions that `machine.ts` names. Actions only change the context and emit effects. */
export const behaviour = setup({
  types: {
    context: {} as Context,
    events: {} as GuardianEvent | Finding,
    emitted: {} as Effect,
    input: {} as Config | undefined,
  },

  guards: {
    at: ({ context }, level: Level) => levelOf(context) === level,
    isEnabled: ({ context }) => context.policy.enabled,
    // Anyone can send an actor a `saved` or `fell` event. Only `observe` can make these two true.
    isAnswered: ({ context }) => context.crossing === null,
    fellTo: ({ context }, level: Level) => hasFallen(context) && levelOf(context) === level,
    isStale: ({ context }) => isStale(context),
    isEnding: ({ event }) => "ending" in event && event.ending,
    // Instructions are for a summariser, so whoever gives some wants a summary.
    canSkipSummary: ({ context, event }) =>
      event.type === "compacting" && !event.hasInstructions && canSkipSummary(context),
    isNewReset: ({ context: { justResetAt }, event }) =>
      justResetAt === null || !("at" in event) || Math.abs(event.at - justResetAt) > DUPLICATE_RESET_MS,
  },

  actions: {
    /** Every effect leaves the machine through this action. */
    report: emit((_, effect: Effect) => effect),

    observe: enqueueActions(({ context, event, enqueue }) => {
      assertEvent(event, ["step", "prompt", "stopping", "look"]);
      const outcome = observe(context, event);
      enqueue.assign(outcome.context);
      for (const effect of outcome.effects) enqueue(report(effect));
      if (outcome.finding) enqueue.raise(outcome.finding);
      if (context.policy.rotatesAt !== "step" || event.type === "stopping") return;
      enqueue.raise({
        type: "betweenSteps",
        justSaved: event.type === "step" && outcome.finding?.type === "saved",
        alwaysSummarises: event.reading?.alwaysSummarises,
      });
    }),

    checkpoint: enqueueActions(({ enqueue }) => enqueue(report({ type: "checkpoint" }))),

    /** A handoff becomes due. The user is also told, once, if this host cannot rotate as they asked. */
    cross: enqueueActions(({ context, event, enqueue }) => {
      assertEvent(event, ["measured", "fell"]);
      enqueue.assign({ crossing: { at: event.at, heldTurn: false }, toldToEnd: false });
      enqueue(report({ type: "checkpoint" }));
      const { afterHandoff, rotatesAt } = context.policy;
      if (
        afterHandoff === "rotate" &&
        rotatesAt === "turnEnd" &&
        !context.canRotate &&
        !context.saidCannotRotate
      ) {
        enqueue.assign({ saidCannotRotate: true });
        enqueue(report({ type: "cannotRotate" }));
      }
    }),

    /** Asks for a handoff. A turn that is about to end is kept going for it, but only once. */
    remind: enqueueActions(({ context, event, enqueue }, kind: ReminderKind) => {
      assertEvent(event, ["measured", "fell"]);
      const { crossing, reminded, policy } = context;
      if (event.ending) {
        if (!crossing || crossing.heldTurn) return;
        enqueue.assign({ crossing: { ...crossing, heldTurn: true } });
        enqueue(report({ type: "remind", kind: "lastCall", flaw: event.flaw }));
      } else if (kind !== "again" || policy.reminders === "persistent") {
        if (event.step) enqueue.assign({ reminded: [...reminded, event.step].slice(-REMEMBERED_STEPS) });
        enqueue(report({ type: "remind", kind, flaw: event.flaw }));
      }
    }),

    /** Tells the agent that its handoff is saved, and what to do next. */
    acknowledge: enqueueActions(({ context, enqueue }) => {
      enqueue.assign({ toldToEnd: afterHandoffOf(context, context.policy) === "rotate" });
      enqueue(report({ type: "remind", kind: "saved" }));
    }),

    /** The agent ends its turn for a rotation that can no longer happen: the work must go on. */
    rescueTurn: enqueueActions(({ context, enqueue }) => {
      if (!context.toldToEnd || afterHandoffOf(context, context.policy) !== "continue") return;
      enqueue.assign({ toldToEnd: false });
      enqueue(report({ type: "remind", kind: "carryOn" }));
    }),

    rotateAtTurnEnd: enqueueActions(({ context, event, enqueue }) => {
      assertEvent(event, "turnEnded");
      const effect = rotationAtTurnEnd(context, event);
      // `toldToEnd` stays set while the rotation only waits for a background agent.
      if (effect || event.report || event.interrupted) enqueue.assign({ toldToEnd: false });
      if (!effect) return;
      enqueue.assign({ overflows: effect.type === "rotate" ? overflowsAfter(context, event) : 0 });
      enqueue(report(effect));
    }),

    rotateAtStep: enqueueActions(({ context, event, enqueue }, { isHandedOff }: { isHandedOff: boolean }) => {
      assertEvent(event, "betweenSteps");
      const effect = context.policy.rotatesAt === "step" ? rotationAtStep(context, isHandedOff) : undefined;
      if (effect?.type === "rotate") return enqueue(report(effect));
      // A halt is reported once, not at every step that follows.
      if (effect && event.justSaved) enqueue(report(effect));
      if (event.alwaysSummarises && isAboutToCompact(context) && canSkipSummary(context))
        enqueue(report({ type: "skipSummary" }));
    }),

    skipSummary: enqueueActions(({ enqueue }) => enqueue(report({ type: "skipSummary" }))),

    /** The count has dropped without a reset, so each reminder may be given again. */
    rearm: assign(({ context }) => ({
      crossing: null,
      afterReset: false,
      peak: percentOf(context),
      toldToEnd: false,
      lastSave: context.lastSave && {
        ...context.lastSave,
        beforeFall: context.lastSave.resets === context.resets,
      },
    })),

    /** Begins a new context after a reset, and restores or offers the earlier work. */
    startOver: enqueueActions(({ context, event, enqueue }) => {
      assertEvent(event, "reset");
      // People also clear to change the subject, so after a plain /clear the earlier work is only offered.
      const shouldRestore =
        event.cause !== "clear" ||
        context.requested ||
        context.refuses ||
        context.policy.afterHandoff !== "continue";
      enqueue.assign({
        ...NEW_CLIMB,
        afterReset: true,
        resets: context.resets + 1,
        files: context.files + (context.sighted ? 1 : 0),
        rotations: context.rotations + (event.cause === "rotation" ? 1 : 0),
        justResetAt: event.at,
        lastSave: shouldRestore ? context.lastSave : null,
      });
      enqueue(report(shouldRestore ? { type: "restore", cause: event.cause } : { type: "offer" }));
    }),

    noteRequest: assign({ requested: true }),

    /** A skill's cost is the growth from its start to the next skill or the end of the turn. */
    meterSkill: enqueueActions(({ context: { skill, tokens }, event, enqueue }) => {
      if (skill && tokens > skill.from) {
        enqueue(report({ type: "skillEnded", skill: skill.name, tokens: tokens - skill.from }));
      }
      enqueue.assign({
        skill: event.type === "skill" ? { name: event.name, from: tokens, noted: false } : null,
      });
    }),
  },
});
