import { describe, expect, test } from "vitest";
import { agent, HANDOFF } from "./fixtures/agent.ts";

describe("the climb", () => {
  test("says nothing, then gives one heads-up, then asks until the handoff is saved", () => {
    const { at, save } = agent();
    expect([74, 75, 80, 85, 86, 95, 96].map((percent) => at(percent))).toEqual([
      "normal",
      "headsUp checkpoint headsUp",
      "headsUp",
      "windDown checkpoint due",
      "windDown again",
      "emergency emergency",
      "emergency again",
    ]);
    expect(save(97)).toBe("handedOff keep saved");
    expect(at(98)).toBe("handedOff");
  });

  test("jumps any number of states in one step", () => {
    expect(agent().at(88)).toBe("windDown checkpoint due");
    expect(agent().at(99)).toBe("emergency checkpoint emergency");
  });

  test("counts pending tokens", () => {
    expect(agent().at(60, { pending: 26_000 })).toBe("windDown checkpoint due");
  });

  test("takes thresholds in tokens", () => {
    const { at } = agent({ thresholds: { headsUp: "30k", windDown: 40_000 } });
    expect([at(30), at(40)]).toEqual(["headsUp checkpoint headsUp", "windDown checkpoint due"]);
  });

  test("with reminders once, speaks once for each level", () => {
    const { at } = agent({ reminders: "once" });
    expect([86, 87, 96, 97].map((percent) => at(percent))).toEqual([
      "windDown checkpoint due",
      "windDown",
      "emergency emergency",
      "emergency",
    ]);
  });

  test("gives one reminder to the events of one step, and adds up their traffic", () => {
    const { at, memory } = agent();
    expect(at(86, { id: "a", pending: 4000 })).toBe("windDown checkpoint due");
    expect(at(86, { id: "a", pending: 6000 })).toBe("windDown");
    expect(memory().tokens).toBe(96_000);
    expect(at(96, { id: "b" })).toBe("emergency emergency");
  });

  test("is silent when disabled", () => {
    expect(agent({ enabled: false }).at(99)).toBe("normal");
  });

  test("with no count, adds up the traffic from the last that it had", () => {
    const { at } = agent();
    at(70);
    expect([at(null, { pending: 6000 }), at(null, { pending: 10_000 })]).toEqual([
      "headsUp checkpoint headsUp",
      "windDown checkpoint due",
    ]);
  });
});

describe("what counts as saved", () => {
  const due = () => {
    const guarded = agent();
    guarded.at(86);
    return guarded;
  };

  test.each([
    ["", "empty"],
    ["\ufeff \r\n", "empty"],
    ["# Handoff\n\nTODO", "placeholder"],
  ])("%j does not, and the reminder says why", (text, flaw) => {
    expect(due().save(87, text)).toBe(`windDown again:${flaw}`);
  });

  test("keeps reminding while the handoff is older than the crossing", () => {
    expect(due().save(87, HANDOFF, { age: 600_000 })).toBe("windDown keep again:old");
  });

  test("a save below windDown is kept, and does not answer the crossing, even when touched", () => {
    const { at, save } = agent();
    expect(save(50)).toBe("normal keep");
    at(86);
    expect(save(87)).toBe("windDown again:unchanged");
    expect(save(88, `${HANDOFF} More.`)).toBe("handedOff keep saved");
  });

  test("a file stamped in whole seconds, just before the crossing, does", () => {
    const { save, wait } = due();
    wait(-59_700);
    expect(save(87, HANDOFF, { age: 999 })).toBe("handedOff keep saved");
  });

  test("a save after the clock was set back does", () => {
    const { save, wait } = due();
    wait(-3_600_000);
    expect(save(87)).toBe("handedOff keep saved");
  });
});

describe("after a save", () => {
  test("growth of more than a tenth of the limit asks for an update", () => {
    const { at, save } = agent({ thresholds: { headsUp: 50, windDown: 60 } });
    at(60);
    save(61);
    expect([at(71), at(72)]).toEqual(["handedOff", "windDown checkpoint update"]);
  });

  test.each([
    ["handedOff", {}, {}],
    ["emergency checkpoint update", {}, { limitAssumed: true }],
    ["emergency checkpoint update", { afterHandoff: "stop" }, {}],
    ["emergency checkpoint update", { record: { size: "2%" } }, {}],
  ])(
    "near the limit, it asks for one only if the record may not show the rest: %s with %j %j",
    (said, config, reading) => {
      const { at, save } = agent(config);
      at(85);
      save(86);
      expect(at(97, reading)).toBe(said);
    },
  );

  test("a further save puts that off", () => {
    const { at, save } = agent({ afterHandoff: "stop" });
    at(85);
    save(85);
    expect(save(93, `${HANDOFF} More.`)).toBe("handedOff keep");
    expect(at(99)).toBe("handedOff");
  });
});

describe("a fall", () => {
  test("of ten points re-arms the levels above, and restores nothing", () => {
    const { at, save, memory } = agent();
    at(86);
    save(87);
    expect(at(77)).toBe("headsUp");
    expect(memory()).toMatchObject({ crossing: null, lastSave: { beforeFall: true } });
    expect(at(86)).toBe("windDown checkpoint due");
  });

  test("counts from the peak, however slow it is", () => {
    const { at } = agent();
    expect([86, 80, 74].map((percent) => at(percent)).at(-1)).toBe("normal");
  });

  test("is also what a larger limit looks like", () => {
    const { at } = agent();
    at(99);
    expect(at(99, { limit: 500_000 })).toBe("normal");
  });

  test("is not a wobble around a threshold", () => {
    const { at } = agent();
    at(76);
    expect([74, 76, 70, 76].map((percent) => at(percent))).toEqual(Array(4).fill("headsUp"));
  });
});

describe("a reset", () => {
  test("restores once, and re-arms every level", () => {
    const { at, save, reset, wait } = agent();
    at(86);
    save(87);
    expect(reset()).toBe("normal restore");
    wait(-59_900);
    expect(reset()).toBe("normal");
    expect([at(20), at(76), at(86)]).toEqual([
      "normal",
      "headsUp checkpoint headsUp",
      "windDown checkpoint due",
    ]);
    expect(reset()).toBe("normal restore");
  });

  test("that leaves the context full waits for a twentieth of growth", () => {
    const { at, reset } = agent();
    reset();
    expect([at(86), at(90), at(91)]).toEqual(["normal", "normal", "windDown checkpoint due"]);
  });

  test("by /clear only offers, unless a handoff was asked for or the policy ends contexts", () => {
    expect(agent().reset("clear")).toBe("normal offer");
    expect(agent({ afterHandoff: "stop" }).reset("clear")).toBe("normal restore");
    const asked = agent();
    asked.send({ type: "requested" });
    expect(asked.reset("clear")).toBe("normal restore");
  });
});

describe("the end of a turn", () => {
  test("is never held under continue", () => {
    const { at, stop } = agent();
    at(86);
    expect(stop(96)).toBe("windDown");
  });

  test("is held once for each crossing under stop", () => {
    const { stop } = agent({ afterHandoff: "stop" });
    expect([stop(80), stop(86), stop(87)]).toEqual(["normal", "windDown checkpoint lastCall", "windDown"]);
  });

  test("is held under continue where the host will refuse for good", () => {
    expect(agent({}, { atLimit: "refuses" }).stop(86)).toBe("windDown checkpoint lastCall");
  });
});

describe("rotation", () => {
  const saved = (config = {}, text = HANDOFF) => {
    const guarded = agent({ afterHandoff: "rotate", ...config }, { canRotate: true });
    guarded.at(86);
    guarded.save(87, text);
    return guarded;
  };
  const ended = { type: "turnEnded" };

  test("follows a save", () => {
    expect(saved().send(ended)).toBe("handedOff rotate");
  });

  test.each([{ report: "done" }, { report: "blocked" }, { interrupted: true }])(
    "is off for good after %o",
    (why) => {
      const { send } = saved();
      expect([send({ ...ended, ...why }), send(ended)]).toEqual(["handedOff", "handedOff"]);
    },
  );

  test("survives a fall that shows only as the turn ends", () => {
    const { stop, send } = saved();
    expect([stop(50), send(ended)]).toEqual(["handedOff", "handedOff rotate"]);
  });

  test("waits for a background agent", () => {
    const { send } = saved();
    expect([send({ ...ended, busy: true }), send(ended)]).toEqual(["handedOff", "handedOff rotate"]);
  });

  test("never happens without a handoff", () => {
    const { at, send } = agent({ afterHandoff: "rotate" }, { canRotate: true });
    at(86);
    expect(send(ended)).toBe("windDown");
  });

  test.each([
    ["maxRotations", { maxRotations: 1 }, `${HANDOFF} More.`],
    ["noProgress", {}, HANDOFF],
  ])("halts for %s", (why, config, second) => {
    const { at, save, reset, send } = saved(config);
    reset("rotation");
    at(20);
    at(86);
    save(87, second);
    expect(send(ended)).toBe(`handedOff halt:${why}`);
  });

  test("where there is none, says so once and lets turns end", () => {
    const { at, stop, reset } = agent({ afterHandoff: "rotate" });
    expect([at(86), stop(87)]).toEqual(["windDown checkpoint cannotRotate due", "windDown"]);
    reset();
    at(20);
    expect(at(86)).toBe("windDown checkpoint due");
  });

  test("that has become impossible keeps the turn going", () => {
    const { stop } = saved();
    expect([stop(87, { canRotate: false }), stop(87, { canRotate: false })]).toEqual([
      "handedOff carryOn",
      "handedOff",
    ]);
  });
});

describe("asides", () => {
  const nudgesIn = ({ prompt, wait }, percent, minutesApart) =>
    Array.from({ length: 100 }, (_, i) => {
      wait((minutesApart - 1) * 60_000);
      return prompt(percent).includes("nudge") ? i + 1 : [];
    }).flat();

  test("nudges come once at each mark, and by default only with no count", () => {
    expect(nudgesIn(agent(), null, 0)).toEqual([35, 60]);
    expect(nudgesIn(agent({ nudges: { prompts: [] } }), null, 1)).toEqual([46, 91]);
    expect(nudgesIn(agent(), 10, 1)).toEqual([]);
    expect(nudgesIn(agent({ nudges: { when: "always", prompts: [2] } }), 10, 0)).toEqual([2]);
  });

  test("a skill that passes its budget is noted once, and its cost is reported", () => {
    const { at, send } = agent({ budgets: { review: "5k" } });
    at(10);
    send({ type: "skill", name: "review" });
    expect([at(14), at(16), at(30)]).toEqual(["normal", "normal overBudget", "normal"]);
    expect(send({ type: "turnEnded" })).toBe("normal skillEnded");
  });
});
