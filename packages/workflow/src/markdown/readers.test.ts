import { describe, expect, it } from "vitest";
import { describePosition } from "../describe.ts";
import { fixture } from "../fixtures/index.ts";
import type { Position } from "../position.ts";
import { readWorkflow } from "../read.ts";

describe("STATE.md", () => {
  const read = (from = "", to = ""): Position =>
    readWorkflow("STATE.md", fixture("STATE.md").replace(from, to));

  it("takes the position from the body and infers the next plan", () => {
    expect(read()).toMatchObject({
      status: "in progress",
      summary: "Wrote the sync queue",
      phase: { id: "5", name: "Sync", total: 6 },
      nextAction: { text: "Carry out plan 05-02 (2 of 4 in phase 5).", source: "inferred" },
      filesToRead: [".planning/PROJECT.md"],
    });
  });

  it.each(["30 of 16", "1"])("gives no total for phase %s", (phase) => {
    expect(read("5 of 6", phase).phase?.total).toBeNull();
  });

  it("takes a bare plan number for the current plan", () => {
    expect(read("1 of 4 complete", "1 of 4").nextAction?.text).toContain("05-01");
  });

  it.each([
    ["Phase complete", 6],
    ["✅ Phase 02 complete — ready for verification", 6],
    ["Milestone complete", 6],
    ["Plan 6 complete", 6],
    ["Plan 5 complete", 5],
    ["Phase 1 complete", 5],
    ["Ready to execute", 5],
  ])("with plan 6 of 6 and the status %j, counts %i as done", (status, done) => {
    const { progress } = readWorkflow("STATE.md", `Phase: 2 of 3\nPlan: 6 of 6\nStatus: ${status}`);
    expect(progress).toEqual([{ unit: "plans", done, total: 6 }]);
  });

  it("prefers the front matter's phase, and says so", () => {
    expect(read("status:", "current_phase: 5.1\nstatus:")).toMatchObject({
      phase: { id: "5.1" },
      status: "executing",
      disagreements: ["The front matter says phase 5.1, but the body says 5."],
    });
  });

  it("is finished only when the last phase is", () => {
    expect(readWorkflow("STATE.md", "Phase: 2 of 3\nStatus: Complete").finished).toBe(false);
    expect(readWorkflow("STATE.md", "Phase: 3 of 3\nStatus: Phase complete").finished).toBe(true);
  });
});

describe("MASTER_PLAN.md", () => {
  it("takes the phase in progress and its first remaining item", () => {
    expect(readWorkflow("MASTER_PLAN.md", fixture("MASTER_PLAN.md"))).toMatchObject({
      phase: { id: "1", name: "Seeds", total: 3 },
      progress: [{ unit: "phases", done: 1, total: 3 }],
      nextAction: { text: "Add sowing dates", source: "stated" },
    });
  });

  it("looks only inside the active initiative", () => {
    const initiative = (name: string, status: string): string =>
      `### Initiative: ${name}\n**Status:** ${status}\n#### Phase 1: Dig the ${name}\n**Status:** planned\n`;
    const plan = initiative("pond", "completed") + initiative("well", "active");
    expect(readWorkflow("MASTER_PLAN.md", plan)).toMatchObject({
      name: "well",
      nextAction: { text: "Start Phase 1: Dig the well" },
    });
    expect(readWorkflow("MASTER_PLAN.md", initiative("pond", "completed")).finished).toBe(true);
  });
});

it("finds the first open item of a WORKTRACKER.md that is not an epic", () => {
  expect(readWorkflow("WORKTRACKER.md", fixture("WORKTRACKER.md"))).toMatchObject({
    status: "in progress",
    summary: "2026-05-03: Borrowing works",
    progress: [{ unit: "items", done: 1, total: 3 }],
    nextAction: { text: "Start FEAT-2: Renew a loan", source: "inferred" },
  });
});

it("reads the next step, the count and the files of a continuation prompt", () => {
  expect(readWorkflow("continue-prompt.md", fixture("continue-prompt.md"))).toMatchObject({
    progress: [{ done: 1, total: 3 }],
    nextAction: { text: expect.stringMatching(/^2\. Evict old tiles/), source: "stated" },
    filesToRead: ["src/cache.ts", "docs/tiles.md"],
  });
});

it.each(["STATE.md", "MASTER_PLAN.md", "WORKTRACKER.md"] as const)(
  "reads %s with no-break spaces",
  (name) => {
    expect(readWorkflow(name, fixture(name).replaceAll(" ", "\u00A0"))).toEqual(
      readWorkflow(name, fixture(name)),
    );
  },
);

it.each([
  [
    "STATE.md",
    "## Project Reference\nSee: a/P.md\n## Session\nResume file: a/.continue-here.md\n",
    ["a/.continue-here.md", "a/P.md"],
  ],
  ["STATE.md", "**Resume file:** `a.md`, `b.md`\n", ["a.md", "b.md"]],
  ["STATE.md", "## Step 1: Required reading\n- a.md\n## Step 2: Build\n- b.md", ["a.md"]],
  [".continue-here.md", "## 📖 **Part 2.1 — Files to read**\n- a.md", ["a.md"]],
  ["STATE.md", "Resume file: None\n\n- Resume file: N/A", []],
  [
    ".continue-here.md",
    "## Required Reading (in order)\n1. `a.md` — why\n2. **b/c.md**: why\n## Key files\n- [d](d.ts)",
    ["a.md", "b/c.md", "d.ts"],
  ],
  [
    ".continue-here.md",
    "<required_reading>\n@.planning/a.md\n- [ ] b.md</required_reading>\nc.md",
    [".planning/a.md", "b.md"],
  ],
  [
    ".continue-here.md",
    "Required reading\n================\n| File | Why |\n|-|-|\n| a.md | first |\n<!-- b.md -->",
    ["a.md"],
  ],
  [
    ".continue-here.md",
    "## Required Reading\n- a.ts:12-20 why\n- [b](b.md#setup)\n\n<next_action>\nFix it.\n</next_action>",
    ["a.ts", "b.md"],
  ],
])("finds the files to read in a %s of %j", (name, text, files) => {
  expect(readWorkflow(name, text).filesToRead).toEqual(files);
});

it.each([
  ["ORCHESTRATION.yaml", "workflow: { status: COMPLETE }\nresumption: { next_step: Tag it }"],
  ["STATE.md", "Status: Milestone complete\n\n## Next step\nTag it"],
  ["WORKTRACKER.md", "Status: done\n\n## Next step\nTag it"],
  ["MASTER_PLAN.md", "## Phase 1\n**Status:** done\n### Remaining\n- Old\n## Next step\nTag it"],
])("shows the next step that a finished %s states", (name, text) => {
  const position = readWorkflow(name, text);
  expect(position.finished).toBe(true);
  expect(describePosition(position)).toContain("Next action: Tag it");
});

it("reads a wrapped item of a plan whole, and table cells as they are displayed", () => {
  const plan =
    "## Phase 1\n**Status:** active\n### Remaining\n- [x] Dig\n- [ ] Sow the beds\nthat face south\n";
  expect(readWorkflow("MASTER_PLAN.md", plan).nextAction?.text).toBe("Sow the beds that face south");
  const table = "ID | Title | Status\n-|-|-\n[B-1](b.md) | Fix `a \\| b` | _open_\nA remark.\n";
  expect(readWorkflow("WORKTRACKER.md", table)).toMatchObject({
    nextAction: { text: "Start B-1: Fix a | b" },
    progress: [{ total: 1 }],
  });
});

it("names a table that Markdown does not read as one", () => {
  const { disagreements } = readWorkflow(
    "WORKTRACKER.md",
    "# Work\n| ID | Title | Status |\n|-|-|\n| B-1 | Fix | open |\n",
  );
  expect(disagreements).toEqual([expect.stringContaining("table at line 3 is left out")]);
});
