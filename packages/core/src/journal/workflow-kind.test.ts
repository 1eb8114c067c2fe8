import { expect, it } from "vitest";
import { workflowKind } from "./workflow-kind.ts";

it.each([
  ["work/ORCHESTRATION.yaml", "orchestration"],
  ["C:\\work\\1-shop.orchestration.YML", "orchestration"],
  ["WorkTracker.md", "worktracker"],
  [".planning/STATE.md", "state"],
  ["MASTER_PLAN.md", "master-plan"],
  [".claude/ll-continue-prompt.md", "continuation-prompt"],
  [".continue-here.md", "continuation-prompt"],
  ["ORCHESTRATION_WORKTRACKER.md", undefined],
  ["real-estate.md", undefined],
  ["STATE.md/notes.txt", undefined],
])("takes %s for %s", (path, kind) => {
  expect(workflowKind(path)).toBe(kind);
});
