import { expect, it } from "vitest";
import { describePosition } from "./describe.ts";
import { fixture } from "./fixtures/index.ts";
import { readWorkflow } from "./read.ts";

it("puts the next action before the details", () => {
  expect(describePosition(readWorkflow("a.yaml", fixture("sequential.yaml"))).split("\n")).toEqual([
    "Workflow: Invoice store move (sequential, active)",
    "Phase: 2 of 3 (Copy), complete",
    "Next action: Compare the row counts.",
    "Gate: review-2, pending, iteration 0 of 3",
    "Agents next: switcher",
    "Done: 2 of 3 phases",
    "State: Rows are copied.",
    "Files to read:",
    "- docs/move.md",
    "Other gates:",
    "- review-1, pass, iteration 2, scores 0.7 → 0.94",
  ]);
});

it("marks an inferred action, and names the branches and their barrier", () => {
  const text = describePosition(readWorkflow("a.yaml", fixture("cross-pollinated.yaml")));
  expect(text).toContain("Next action (inferred): ");
  expect(text).toContain("Branches done: design\nBranches remaining: research\nBarrier waiting: swap-notes");
});

it("passes no control characters to a terminal", () => {
  expect(describePosition(readWorkflow("a.yaml", 'name: "a\\e[2Jb"'))).toContain("a[2Jb");
});
