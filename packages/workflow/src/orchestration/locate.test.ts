import { describe, expect, it } from "vitest";
import { fixture } from "../fixtures/index.ts";
import type { Position } from "../position.ts";
import { readWorkflow } from "../read.ts";

const sequential = fixture("sequential.yaml");
const crossed = fixture("cross-pollinated.yaml");
const fanOut = fixture("fan-out.yaml");
const read = (text: string): Position => readWorkflow("ORCHESTRATION.yaml", text);

describe("a sequential workflow", () => {
  it("waits at the gate after a finished phase", () => {
    expect(read(sequential)).toMatchObject({
      pattern: "sequential",
      phase: { id: "2", total: 3, status: "complete" },
      gate: { id: "review-2", iteration: 0, maxIterations: 3 },
      agents: { running: [], next: ["switcher"] },
      disagreements: [],
    });
  });

  it("moves on once the gate has passed, though the counter lags", () => {
    expect(read(sequential.replace("PENDING", "PASSED"))).toMatchObject({ phase: { id: "3" }, gate: null });
  });

  it("infers no next action when it is finished", () => {
    expect(read(sequential.replace("ACTIVE", "Completed").replace("next_step:", "note:"))).toMatchObject({
      finished: true,
      nextAction: null,
    });
  });
});

describe("a cross-pollinated workflow", () => {
  it("names the pipeline that the barrier waits for, and starts nothing beyond it", () => {
    expect(read(crossed)).toMatchObject({
      pattern: "cross-pollinated",
      branches: { done: ["design"], remaining: ["research"] },
      barrier: "swap-notes",
      gate: null,
      agents: { running: ["interviewer"], next: [] },
      nextAction: { text: "Continue phase 1 (Interview) with interviewer.", source: "inferred" },
    });
  });

  it("turns to the barrier's gate when both have arrived", () => {
    expect(read(crossed.replace("IN_PROGRESS", "COMPLETE"))).toMatchObject({
      phase: { id: "1" },
      gate: { id: "G1" },
      agents: { next: ["polisher", "reporter"] },
    });
  });
});

it("reads a fan-out and its nested resumption", () => {
  expect(read(fanOut)).toMatchObject({
    pattern: "fan-out",
    branches: { done: ["french"], remaining: ["german", "polish"] },
    barrier: "phase 3",
    agents: { running: ["german"], next: ["polish"] },
    gate: { id: "proofread", iteration: 2, scores: [0.81] },
    gates: [{ id: "terms", scores: [0.95] }, { id: "proofread" }],
    filesToRead: ["glossary.md", "style.md"],
    updatedAt: "2026-05-04T09:00:00Z",
  });
});

it("infers the open step of a file without phases", () => {
  const text =
    "barriers:\n  one: { status: PASSED }\n  aside: { text: hello }\nlaunch: { status: NOT_STARTED }";
  expect(read(text)).toMatchObject({ pattern: null, barrier: null, nextAction: { text: "Start launch." } });
});

it("keeps scores that stand only under quality", () => {
  expect(read("quality: { gate_scores: { a: 0.9, b: null } }")).toMatchObject({
    gate: null,
    gates: [{ id: "a", scores: [0.9] }],
  });
});

describe("fields that disagree", () => {
  it("prefers resumption's phase", () => {
    expect(read(fanOut.replace("    phases:", "    current_phase: 3\n    phases:"))).toMatchObject({
      phase: { id: "2" },
      disagreements: ["resumption says phase 2, but the pipeline's current_phase is 3."],
    });
  });

  it.each([
    ["next_actions: { immediate: [{ action: Start phase 1 }] }", "still calls for phase 1"],
    ["agents: [{ id: copier, status: PLANNED }]", "shows 1 as unfinished"],
    [
      "execution_queue: { current_group: 1, groups: [{ status: DONE }, { status: RUNNING }] }",
      "group 2 is in",
    ],
    ["execution_queue: [{ gate: REVIEW_2, status: DONE }]", "that gate has not passed"],
  ])("reports %s", (field, sentence) => {
    expect(read(sequential + field)).toMatchObject({
      nextAction: { text: "Compare the row counts." },
      disagreements: [expect.stringContaining(sentence)],
    });
  });
});
