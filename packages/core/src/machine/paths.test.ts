import fc from "fast-check";
import { expect, test } from "vitest";
import { getAdjacencyMap, getShortestPaths } from "xstate/graph";
import { messagesFor } from "../messages/wording.ts";
import { policyOf } from "../policy/resolve.ts";
import { HANDOFF } from "./fixtures/agent.ts";
import { machine } from "./machine.ts";
import { isUneventful } from "./quiet.ts";
import { INITIAL_SNAPSHOT, isDue, parseSnapshot } from "./snapshot.ts";
import { step } from "./step.ts";

/** For each kind of event, the states that it may lead to from each state. `look` brings a new handoff here. */
const ALLOWED = {
  step: {
    normal: ["normal", "headsUp", "windDown", "emergency"],
    headsUp: ["headsUp", "windDown", "emergency"],
    windDown: ["windDown", "emergency"],
    emergency: ["emergency"],
    handedOff: ["handedOff", "windDown", "emergency"],
  },
  fall: {
    // A context that starts out full stays normal at first.
    normal: ["normal", "headsUp", "windDown"],
    headsUp: ["normal"],
    windDown: ["normal", "headsUp", "windDown"],
    emergency: ["normal", "headsUp", "windDown", "emergency"],
    handedOff: ["normal", "headsUp", "windDown", "emergency"],
  },
  look: {
    normal: ["normal"],
    headsUp: ["headsUp"],
    windDown: ["handedOff"],
    emergency: ["handedOff"],
    handedOff: ["handedOff"],
  },
  reset: {
    normal: ["normal"],
    headsUp: ["normal"],
    windDown: ["normal"],
    emergency: ["normal"],
    handedOff: ["normal"],
  },
};

test("each event takes the allowed transitions and no other, also when stored between steps", () => {
  const input = { thresholds: { headsUp: 30, windDown: 50, emergency: 80 } };
  const at = (percent) => ({
    type: "step",
    at: 0,
    reading: { used: percent * 1000, pending: 0, limit: 100_000 },
  });
  const options = {
    input,
    events: ({ context }) => [
      ...[5, 35, 55, 70, 85, 99].map(at),
      { type: "look", at: 1, handoff: { text: `${HANDOFF} ${context.lastSave?.digest}`, modifiedAt: 1 } },
      { type: "reset", at: 0, cause: "compaction" },
    ],
    serializeState: ({ value, context: c }) =>
      JSON.stringify([value, c.tokens, c.lastSave?.tokens, c.afterReset && c.firstCount]),
  };

  const taken = { step: new Set(), fall: new Set(), look: new Set(), reset: new Set() };
  for (const { state, transitions } of Object.values(getAdjacencyMap(machine, options))) {
    for (const { event, state: next } of Object.values(transitions)) {
      // Ten points below the peak is a fall, which has rules of its own.
      const fell = event.type === "step" && event.reading.used / 1000 <= state.context.peak - 10;
      taken[fell ? "fall" : event.type].add(`${state.value} → ${next.value}`);
    }
  }
  for (const [event, targets] of Object.entries(ALLOWED)) {
    const allowed = Object.entries(targets).flatMap(([from, to]) => to.map((each) => `${from} → ${each}`));
    expect([...taken[event]].sort(), event).toEqual(allowed.sort());
  }

  for (const { steps } of getShortestPaths(machine, options)) {
    let snapshot = INITIAL_SNAPSHOT;
    for (const { event, state } of steps.slice(1)) {
      ({ snapshot } = step(parseSnapshot(JSON.stringify(snapshot)), event, policyOf(input)));
      expect(snapshot.state).toBe(state.value);
    }
  }
});

const reading = fc.record({
  used: fc.option(fc.oneof(fc.integer({ min: 1, max: 110_000 }), fc.integer({ min: 82_000, max: 99_000 })), {
    freq: 10,
  }),
  pending: fc.nat(4000),
  limit: fc.constantFrom(100_000, 100_000, 100_000, 120_000),
  canRotate: fc.boolean(),
  atLimit: fc.constantFrom("compacts", "refuses"),
});
const text = fc.oneof(
  fc.constantFrom("", "TODO"),
  fc.nat(3).map((n) => `${HANDOFF} ${n}`),
);
const handoff = fc.option(fc.record({ text, age: fc.constantFrom(0, 0, 1e7) }), { nil: undefined, freq: 2 });
const observed = (type) => fc.record({ type: fc.constant(type), reading, handoff, typed: fc.boolean() });
const events = fc.array(
  fc.oneof(
    { weight: 8, arbitrary: observed("step") },
    observed("prompt"),
    observed("stopping"),
    observed("look"),
    fc.record({ type: fc.constant("reset"), cause: fc.constantFrom("compaction", "clear", "rotation") }),
    fc.record({ type: fc.constantFrom("turnEnded", "requested", "skill"), name: fc.constant("review") }),
  ),
  { maxLength: 40, size: "max" },
);

function forEveryStep(check) {
  const property = fc.property(
    events,
    fc.constantFrom("continue", "stop", "rotate"),
    (sequence, afterHandoff) => {
      const policy = policyOf({ afterHandoff });
      let before = INITIAL_SNAPSHOT;
      for (const [i, { handoff, ...rest }] of sequence.entries()) {
        const at = 1e12 + i * 10_000;
        const event = {
          ...rest,
          at,
          handoff: handoff && { text: handoff.text, modifiedAt: at - handoff.age },
        };
        const { snapshot, effects } = step(before, event, policy);
        const requests = effects.filter(
          ({ type, kind }) => type === "remind" && !["headsUp", "saved", "carryOn"].includes(kind),
        );
        check({ event, before, snapshot, effects, requests, policy });
        before = snapshot;
      }
    },
  );
  fc.assert(property, { seed: 85, numRuns: 150 });
}

test("never silent while a handoff is due", () => {
  forEveryStep(({ event, snapshot, requests }) => {
    if (isDue(snapshot.state) && ["step", "prompt"].includes(event.type)) expect(requests).toHaveLength(1);
  });
});

test("never a reminder, or a crossing, when none is due", () => {
  forEveryStep(({ snapshot, requests }) => {
    expect(snapshot.memory.crossing !== null).toBe(isDue(snapshot.state));
    if (!isDue(snapshot.state)) expect(requests).toEqual([]);
  });
});

test("never a rotation without a handoff from this context", () => {
  forEveryStep(({ snapshot: { state, memory }, effects }) => {
    if (effects.some(({ type }) => type === "rotate"))
      expect([state, memory.lastSave.resets]).toEqual(["handedOff", memory.resets]);
  });
});

test("a step that is called uneventful has no effect, and changes no state", () => {
  let checked = 0;
  forEveryStep(({ snapshot, policy }) => {
    const { tokens, limit } = snapshot.memory;
    for (const used of [-4000, 0, 4000].map((drift) => Math.max(1, tokens + drift))) {
      const reading = { used, pending: 0, limit };
      if (!isUneventful(snapshot, reading, 0, policy)) continue;
      checked++;
      const next = step(snapshot, { type: "step", at: 2e12, reading }, policy);
      expect([next.snapshot.state, next.effects]).toEqual(["normal", []]);
    }
  });
  expect(checked).toBeGreaterThan(100);
});

test("a snapshot survives JSON", () => {
  forEveryStep(({ snapshot }) => expect(parseSnapshot(JSON.stringify(snapshot))).toEqual(snapshot));
});

test("every request names the file, within its length", () => {
  const path = `/home/someone/.local/state/context-guardian/sessions/${"f".repeat(36)}/agent-${"a".repeat(17)}/handoff-12.md`;
  const remarks = { always: "w".repeat(340), emergency: "m".repeat(90) };
  forEveryStep(({ before, snapshot, requests, policy }) => {
    for (const request of requests) {
      const { toAgent } = messagesFor(
        { before, snapshot, effects: [request] },
        { policy, target: { path, shared: true }, remarks },
      );
      expect(toAgent).toMatch(/^\[context-guardian\] /);
      expect(toAgent).toMatch(new RegExp(`${path}$`, "m"));
      expect(toAgent.length).toBeLessThanOrEqual(request.kind === "again" ? 250 : 1200);
    }
  });
});
