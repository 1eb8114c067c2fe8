import { and } from "xstate";
import { policyOf } from "../policy/resolve.ts";
import { behaviour } from "./behaviour.ts";
import type { ReminderKind } from "./events.ts";
import type { Level } from "./rules.ts";
import { INITIAL_SNAPSHOT } from "./snapshot.ts";

const at = (level: Level) => ({ type: "at", params: level }) as const;
const fellTo = (level: Level) => ({ type: "fellTo", params: level }) as const;
const remind = (kind: ReminderKind) => ({ type: "remind", params: kind }) as const;

/**
 * Decides when to remind the agent, restore its work, start a fresh context or skip a summary. `observe` turns what
 * a host reports into one internal event: `saved` (there is a new handoff), `fell` (the count dropped without a
 * reset) or `measured` (anything else). The states react to those. Effects are emitted, never carried out.
 */
export const machine = behaviour.createMachine({
  id: "guardian",
  context: ({ input }) => ({ ...INITIAL_SNAPSHOT.memory, policy: policyOf(input) }),
  initial: "normal",

  states: {
    normal: {
      on: {
        measured: [
          { guard: at("emergency"), target: "emergency", actions: ["cross", remind("emergency")] },
          { guard: at("windDown"), target: "windDown", actions: ["cross", remind("due")] },
          // A heads-up is no reason to hold a turn. It waits for the next prompt.
          { guard: "isEnding" },
          { guard: at("headsUp"), target: "headsUp", actions: ["checkpoint", remind("headsUp")] },
        ],
      },
    },
    headsUp: {
      on: {
        measured: [
          { guard: at("emergency"), target: "emergency", actions: ["cross", remind("emergency")] },
          { guard: at("windDown"), target: "windDown", actions: ["cross", remind("due")] },
        ],
      },
    },
    windDown: {
      on: {
        saved: { guard: "isAnswered", target: "handedOff", actions: "acknowledge" },
        measured: [
          { guard: at("emergency"), target: "emergency", actions: remind("emergency") },
          { actions: remind("again") },
        ],
      },
    },
    emergency: {
      on: {
        saved: { guard: "isAnswered", target: "handedOff", actions: "acknowledge" },
        measured: { actions: remind("again") },
      },
    },
    handedOff: {
      on: {
        measured: [
          {
            guard: and(["isStale", at("emergency")]),
            target: "emergency",
            actions: ["cross", remind("update")],
          },
          { guard: "isStale", target: "windDown", actions: ["cross", remind("update")] },
          { guard: "isEnding", actions: "rescueTurn" },
        ],
        betweenSteps: { actions: { type: "rotateAtStep", params: { isHandedOff: true } } },
      },
    },
  },

  on: {
    fell: [
      { guard: fellTo("emergency"), target: ".emergency", actions: ["rearm", "cross", remind("emergency")] },
      { guard: fellTo("windDown"), target: ".windDown", actions: ["rearm", "cross", remind("due")] },
      { guard: fellTo("headsUp"), target: ".headsUp", actions: "rearm" },
      { guard: fellTo("normal"), target: ".normal", actions: "rearm" },
    ],
    betweenSteps: { actions: { type: "rotateAtStep", params: { isHandedOff: false } } },

    compacting: { guard: and(["isEnabled", "canSkipSummary"]), actions: "skipSummary" },
    reset: { guard: and(["isEnabled", "isNewReset"]), target: ".normal", actions: "startOver" },
    step: { guard: "isEnabled", actions: "observe" },
    prompt: { guard: "isEnabled", actions: "observe" },
    stopping: { guard: "isEnabled", actions: "observe" },
    look: { guard: "isEnabled", actions: "observe" },
    requested: { guard: "isEnabled", actions: "noteRequest" },
    skill: { guard: "isEnabled", actions: "meterSkill" },
    turnEnded: { guard: "isEnabled", actions: ["meterSkill", "rotateAtTurnEnd"] },
  },
});
