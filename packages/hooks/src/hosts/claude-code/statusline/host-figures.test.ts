import { expect, test } from "vitest";
import { compactionWindowOf } from "./host-figures.ts";

const shown = (used, of) => ({
  used,
  percent: Math.min(100, Math.round((100 * used) / of)),
  window: 1_000_000,
});

test("says nothing while the rounded percent leaves the window wide open, or has stopped at 100", () => {
  expect(compactionWindowOf(shown(22_000, 400_000))).toBeUndefined();
  expect(compactionWindowOf(shown(450_000, 400_000))).toBeUndefined();
});

test.each([100_000, 200_000, 400_000, 1_000_000])("finds a round window of %i exactly", (window) => {
  for (let used = window / 5; used < window * 0.99; used += 997)
    expect(compactionWindowOf(shown(used, window))).toBe(window);
});

test("closes in on any other as the context grows", () => {
  let known: number | undefined;
  for (let used = 90_000; used < 340_000; used += 3001) {
    known = compactionWindowOf(shown(used, 412_345), known);
    expect(Math.abs(known / 412_345 - 1)).toBeLessThan(0.05);
  }
  expect(Math.abs(known / 412_345 - 1)).toBeLessThan(0.012);
});

test("keeps a known window through a compaction, and drops it once a payload rules it out", () => {
  expect(compactionWindowOf({ percent: 0, window: 1_000_000 }, 400_000)).toBe(400_000);
  expect(compactionWindowOf(shown(22_000, 400_000), 400_000)).toBe(400_000);
  expect(compactionWindowOf(shown(22_000, 200_000), 400_000)).toBeUndefined();
});
