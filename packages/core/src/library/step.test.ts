import { expect, test } from "vitest";
import { createActor } from "xstate";
import { machine, messagesFor, snapshotOf, step } from "../index.ts";
import { HANDOFF } from "../machine/fixtures/agent.ts";

const at = (used) => ({ type: "step", at: 1000, reading: { used, pending: 0, limit: 100_000 } });

function started(input) {
  const actor = createActor(machine, { input }).start();
  const effects = [];
  actor.on("*", (effect) => effects.push(effect));
  return { actor, effects };
}

test("the pure step and its wording, through JSON", () => {
  const settings = { thresholds: { headsUp: 40, windDown: 50 }, afterHandoff: "stop" };
  const due = step(undefined, at(55_000), settings);
  expect(messagesFor(due, { tool: "save" }, settings)).toEqual({
    toAgent: expect.stringMatching(/A handoff is due.*with the save tool.*finish your turn/s),
    toUser: expect.stringContaining("55% of 100,000 tokens: handoff due"),
  });
  const save = { type: "look", at: 2000, handoff: { text: HANDOFF, modifiedAt: 2000 } };
  expect(step(JSON.parse(JSON.stringify(due.snapshot)), save, settings).snapshot.state).toBe("handedOff");
});

test("an actor's effects can be worded too", () => {
  const { actor, effects } = started();
  actor.send(at(90_000));
  const { toAgent } = messagesFor(
    { snapshot: snapshotOf(actor.getSnapshot()), effects },
    { path: "NEXT.md" },
  );
  expect(toAgent).toMatch(/90% of its limit.*save it to NEXT\.md$/m);
});

test("a disabled machine does nothing", () => {
  const { actor, effects } = started({ enabled: false });
  const before = actor.getSnapshot().context;
  for (const event of [at(99_000), { type: "requested" }, { type: "reset", at: 1, cause: "compaction" }])
    actor.send(event);
  expect(actor.getSnapshot()).toMatchObject({ value: "normal", context: before });
  expect(effects).toEqual([]);
});

test.each([90_000, 99_000])(
  "at %i tokens, the machine's own events do nothing when sent from outside",
  (used) => {
    const { actor, effects } = started({ afterHandoff: "rotate" });
    actor.send(at(used));
    const [before, count] = [actor.getSnapshot(), effects.length];
    for (const type of ["saved", "fell", "betweenSteps"]) actor.send({ type });
    expect(actor.getSnapshot()).toMatchObject({ value: before.value, context: before.context });
    expect(effects).toHaveLength(count);
  },
);
