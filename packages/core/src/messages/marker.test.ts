import { expect, test } from "vitest";
import { INITIAL_SNAPSHOT } from "../machine/snapshot.ts";
import { DEFAULT_POLICY } from "../policy/policy.ts";
import { restoreOpening } from "../record/openings.ts";
import { isOurPrompt, kindOfNote, marked } from "./marker.ts";
import { messagesFor, ourPrompt } from "./wording.ts";

const KINDS = ["headsUp", "due", "update", "emergency", "again", "lastCall", "saved"];

test.each(["/state/handoff-1.md", `/${"long/".repeat(60)}handoff-1.md`])(
  "knows each reminder again (%#)",
  (path) => {
    const worded = (kind) =>
      messagesFor(
        { before: INITIAL_SNAPSHOT, snapshot: INITIAL_SNAPSHOT, effects: [{ type: "remind", kind }] },
        { policy: DEFAULT_POLICY, target: { path } },
      ).toAgent;
    expect(KINDS.map((kind) => kindOfNote(worded(kind)))).toEqual(KINDS);
  },
);

test("is not misled by what a message quotes", () => {
  expect(kindOfNote(marked("restore", marked("saved", restoreOpening("compaction"))))).toBe("restore");
  expect(kindOfNote("[context-guardian] Earlier work:\nA handoff is due")).toBeUndefined();
});

test("a marker tells our prompt from the user's, whatever the wording", () => {
  const ours = ourPrompt("Any words at all.");
  expect(isOurPrompt(`${ours}\r\n`)).toBe(true);
  expect(isOurPrompt(`${ours}\nWhy do I see this?`)).toBe(false);
  expect(isOurPrompt(`Why do I see this?\n${ours}`)).toBe(false);
  expect(isOurPrompt("[context-guardian] Continue the task list in the docs")).toBe(false);
  expect(isOurPrompt("[context-guardian] The context was lost. Find out why.")).toBe(false);
});
