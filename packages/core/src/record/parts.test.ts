import fc from "fast-check";
import { expect, test } from "vitest";
import { marked } from "../messages/marker.ts";
import { joinParts, roomInParts, splitRecord } from "./parts.ts";

const entry = fc
  .tuple(fc.constantFrom("user (p1): ", "$ "), fc.constantFrom("word ", "😀", "line\n  "), fc.nat(5000))
  .map(([label, unit, count]) => `${label}${unit.repeat(count)}end`);

test("the parts of a record stay within their count and size, say which they are, and lose nothing", () => {
  const property = fc.property(fc.array(entry, { minLength: 5, maxLength: 30 }), (entries) => {
    const record = entries.join("\n").slice(0, roomInParts(8, 10_000)).toWellFormed().trim();
    const parts = splitRecord(marked("restore", record), 8, 10_000);
    fc.pre(parts.length > 1);
    expect(parts.length).toBeLessThanOrEqual(8);
    const bodies = parts.map((part, i) => {
      expect([part.length <= 10_000, part.isWellFormed()]).toEqual([true, true]);
      expect(part).toContain(`Part ${i + 1} of ${parts.length} `);
      return /^.*\n\n(?:(?:user|a call) \(continued.*)?([\s\S]*)\n\[context-guardian:restore]$/.exec(part)[1];
    });
    expect(bodies.join("").replace(/\s/g, "") === record.replace(/\s/g, "")).toBe(true);
  });
  fc.assert(property, { seed: 1, numRuns: 60 });
});

test("parts are put together in order, unless one is missing", () => {
  const record = marked("restore", ["a", "b", "c"].map((word) => `agent: ${word.repeat(6000)}`).join("\n"));
  const [one, two, three] = splitRecord(record, 8, 10_000);
  expect(joinParts([three, "Another hook's", one, two])).toEqual(["Another hook's", record]);
  expect(joinParts([three, one])).toEqual([three, one]);
});
