import { expect, it } from "vitest";
import { parse } from "yaml";
import { fixture } from "../fixtures/index.ts";
import { readWorkflow } from "../read.ts";
import { writeResumption } from "./write-resumption.ts";

const update = {
  now: Date.parse("2026-06-01T12:00:00.789Z"),
  contextFill: 0.8249,
  handoffPath: "/state/h.md",
};
const flat = fixture("sequential.yaml");
const nested = fixture("fan-out.yaml");
const bare = fixture("cross-pollinated.yaml");

it("adds its record after all that the author wrote in a flat section", () => {
  const written = writeResumption(flat, update);
  expect(written.replace(/\n {2}context_guardian:(?:\n {4}.*)+/, "")).toBe(flat);
  expect(written).toContain("# - docs/old-move.md\n  context_guardian:");
  expect(parse(written).resumption.context_guardian).toMatchObject({
    recorded_at: "2026-06-01T12:00:00Z",
    current_phase: 2,
    agents: { running: [], next: ["switcher"] },
    current_gate: "review-2",
    score_history: { "review-1": [0.7, 0.94] },
    context_fill_at_update: 0.82,
    handoff: "/state/h.md",
  });
});

it("changes only the blank fill in recovery_state, and never its time", () => {
  const written = writeResumption(nested, update);
  const before = parse(nested).resumption.recovery_state;
  expect(parse(written).resumption.recovery_state).toEqual({ ...before, context_fill_at_update: 0.82 });
  expect(written).toContain("0.82 # a fraction");
});

it("keeps a fill that the author wrote", () => {
  const written = writeResumption(nested.replace("update: null", "update: 0.3"), update);
  expect(parse(written).resumption.recovery_state.context_fill_at_update).toBe(0.3);
});

it("withdraws its own fill when it knows none, and remembers the handoff", () => {
  const { resumption } = parse(writeResumption(writeResumption(nested, update), { now: 0 }));
  expect(resumption.recovery_state.context_fill_at_update).toBeNull();
  expect(resumption.context_guardian.handoff).toBe("/state/h.md");
});

it("adds a flat section where there is none, in the file's line endings", () => {
  const saved = `\uFEFF${bare.replaceAll("\n", "\r\n")}`;
  const written = writeResumption(saved, update);
  expect(written.startsWith(saved)).toBe(true);
  expect(written).not.toMatch(/[^\r]\n/);
  expect(parse(written).resumption.next_step).toBe("Continue phase 1 (Interview) with interviewer.");
});

it("lets nothing that it wrote mask later progress", () => {
  const sendEvent = (text: string): string => text.replace("IN_PROGRESS", "COMPLETE");
  const stale = sendEvent(writeResumption(bare, update));
  expect(readWorkflow("a.yaml", stale)).toEqual(readWorkflow("a.yaml", sendEvent(bare)));
  expect(writeResumption(stale, update)).toBe(writeResumption(sendEvent(bare), update));
});

it("gives up a field once the author has changed it", () => {
  const edited = writeResumption(bare, update).replace(/next_step: .*/, "next_step: Call the printer.");
  expect(readWorkflow("a.yaml", writeResumption(edited, update)).nextAction).toEqual({
    text: "Call the printer.",
    source: "stated",
  });
});

it.each([
  ["resumption: soon\n", /not a mapping/],
  ["a: 1\nb: [\n", /Invalid YAML at line 3/],
  ["resumption: &r null\nb: *r\n", /anchor &r/],
])("refuses %j", (text, message) => {
  expect(() => writeResumption(text, update)).toThrow(message);
});
