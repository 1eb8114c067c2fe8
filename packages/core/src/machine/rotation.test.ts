import { expect, test } from "vitest";
import { agent, HANDOFF } from "./fixtures/agent.ts";

test("the third context in a row to fill up with no handoff halts, and a handoff starts the count again", () => {
  const it = agent({ afterHandoff: "rotate" }, { canRotate: true });
  const overflow = (handoff?: string) => {
    it.at(20);
    if (handoff) it.save(21, handoff);
    const answer = it.send({ type: "turnEnded", unattended: true, full: true });
    it.reset("rotation");
    return answer.replace("normal ", "");
  };
  const answers = [overflow(), overflow(), overflow(HANDOFF), overflow(), overflow(), overflow()];
  expect(answers).toEqual([...Array(5).fill("rotate"), "halt:noProgress"]);
});

const COMPACTING = { type: "compacting" };

test("an instant compaction takes a handoff from this context, however old, and no instructions", () => {
  const it = agent({ compaction: "instant", maxRotations: 1 });
  for (let round = 0; round < 3; round++) {
    it.at(86);
    expect(it.send(COMPACTING)).toBe("windDown");
    it.save(87);
    it.at(99);
    expect(it.send({ ...COMPACTING, hasInstructions: true })).not.toContain("skipSummary");
    expect(it.send(COMPACTING)).toContain("skipSummary");
    expect(it.reset("instant")).toBe("normal restore");
    it.at(20);
  }
  expect(it.memory().rotations).toBe(0);
});

test("by default the host summarises", () => {
  const it = agent();
  it.save(87);
  expect(it.send(COMPACTING)).not.toContain("skipSummary");
});

test.each([
  ["always summarises", { alwaysSummarises: true }, {}, [false, false, true]],
  ["asks first", {}, {}, [false, false, false]],
  ["never compacts", { alwaysSummarises: true, atLimit: "refuses" }, {}, [false, false, false]],
  ["rotates anyway", { alwaysSummarises: true }, { afterHandoff: "rotate" }, [false, false, false]],
])("whether the summary is skipped just before the limit, on a host that %s", (_, host, config, expected) => {
  const it = agent({ compaction: "instant", ...config }, { hostCompacts: true, ...host }, "step");
  it.at(86);
  const answers = [it.save(87), it.at(94), it.at(95)];
  expect(answers.map((answer) => answer.includes("skipSummary"))).toEqual(expected);
});
