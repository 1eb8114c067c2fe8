import { marked, RECALL_OPENING, TAG } from "@context-guardian/core/internal";
import { expect, test } from "vitest";
import { RoomTally } from "./room.ts";
import { Timeline } from "./timeline.ts";

let ids = 0;
const step = (used) => ({ type: "response", id: `${ids++}`, used, output: 0, model: "" });
const note = (text) => ({ type: "note", text });
const RECORD = note(marked("restore", `${TAG} A record.\n\n## Handoff, written by the agent\n\nGo on.`));
const COMPACTION = { type: "compaction", automatic: true, tokens: null };

function read(...activities) {
  const room = new RoomTally();
  const timeline = new Timeline(room);
  for (const activity of activities.flat()) timeline.add({ at: 1, ...activity });
  return { contexts: timeline.contexts, shares: room.shares() };
}

function call(fields, output, tokens = 10) {
  const id = `${ids++}`;
  return [
    { type: "call", id, tokens, call: fields },
    { type: "result", id, tokens, output },
  ];
}

test.each([
  ["after a compaction", [step(900), COMPACTION, RECORD, step(100)], ["1 compaction", "1 handoff"]],
  [
    "just before its compaction's row",
    [step(900), RECORD, COMPACTION, step(100)],
    ["1 compaction", "1 handoff"],
  ],
  [
    "a step after a compaction",
    [step(900), COMPACTION, step(100), RECORD, step(120)],
    ["1 compaction", "2 handoff"],
  ],
  ["with a rotation", [step(900), RECORD, step(100)], ["1 rotation", "1 handoff"]],
  [
    "with a rotation, behind a proxy that gives no counts",
    [step(0), RECORD, step(0)],
    ["1 rotation", "1 handoff"],
  ],
  ["from the resume skill", [step(100), RECORD, step(120)], ["2 handoff"]],
])("a record that comes %s", (_, activities, expected) => {
  const described = read(activities).contexts.map(
    ({ steps, ending, restored }) => `${steps.length} ${ending?.cause ?? ""}${restored?.parts ?? ""}`,
  );
  expect(described).toEqual(expected);
});

test("recalls are found by tool, command and skill, and not in a file that quotes one", () => {
  const answer = `${RECALL_OPENING} best match first.\n[context-guardian:due]`;
  const [{ recalls, steps }] = read(
    step(100),
    call({ tool: "mcp__context-guardian__recall", input: "coupon" }, answer),
    call(
      { tool: "Bash", command: 'node "/x/context-guardian.cjs" recall tax' },
      `${RECALL_OPENING} no match.`,
    ),
    call({ tool: "Read", reads: ["notes.md"] }, answer),
    step(120),
    call({ tool: "Skill", input: "context-guardian:recall gift" }, "Launching skill"),
    note(answer),
  ).contexts;
  expect(recalls).toEqual([
    { step: 1, query: "coupon", found: true },
    { step: 1, query: "tax", found: false },
    { step: 2, query: "gift", found: true },
  ]);
  expect(steps.flatMap(({ notes }) => notes)).toEqual([]);
});

test("a paste counts towards the room, once, also before the first response", () => {
  const paste = { type: "prompt", id: "paste", text: "a line of a log\n".repeat(2000) };
  const { shares } = read(paste, step(9000), call({ tool: "Write" }, "", 400), COMPACTION, paste);
  expect(shares).toMatchObject([
    { name: "Prompts and pastes", count: 1 },
    { name: "Write", count: 1, tokens: 800 },
  ]);
});
