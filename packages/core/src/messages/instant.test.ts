import { expect, test } from "vitest";
import { standingIn, standingNotes, standingSkill } from "./instant.ts";

const LIMIT = 167_000;
const long = (name) => standingSkill(name, `A rule of ${name}.\n`.repeat(5000));

test("a skill that was loaded twice is kept once, as it was last loaded", () => {
  const notes = standingNotes(
    [standingSkill("deploy", "New rules."), standingSkill("deploy", "Old rules.")],
    LIMIT,
  );
  expect(notes.map(standingIn)).toEqual([{ name: 'the skill "deploy"', text: "New rules." }]);
});

test("long skills are cut between lines, and those that have no room are still named", () => {
  const kept = standingNotes([..."abcdefg"].map(long), LIMIT).map(standingIn);
  expect(kept[0].text).toMatch(/A rule of a\.\n\[The rest is cut/);
  expect(kept[0].text.length).toBeGreaterThan(19_900);
  expect(kept[6]).toEqual({ name: 'the skill "g"', text: expect.stringMatching(/^\s*\[The rest is cut/) });
  expect(kept.map(({ text }) => text).join("").length).toBeLessThan(100_200);
});

test("what is kept again and again stays the same", () => {
  const first = standingNotes([standingSkill("short", "One.\nTwo."), ...[..."abcdefg"].map(long)], LIMIT);
  expect(standingNotes(first.map(standingIn), LIMIT)).toEqual(first);
});
