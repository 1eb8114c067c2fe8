import { expect, test } from "vitest";
import { INITIAL_SNAPSHOT } from "../machine/snapshot.ts";
import { DEFAULT_POLICY } from "../policy/policy.ts";
import { restoreOpening } from "../record/openings.ts";
import { kindOfNote } from "./marker.ts";
import { messagesFor } from "./wording.ts";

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
  expect(kindOfNote(`${restoreOpening("compaction")}\nHandoff saved.`)).toBe("restore");
  expect(kindOfNote("[context-guardian] Earlier work:\nA handoff is due")).toBeUndefined();
});
