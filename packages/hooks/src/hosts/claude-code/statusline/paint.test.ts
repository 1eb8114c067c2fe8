import { DEFAULT_POLICY, marksOf, policyOf } from "@context-guardian/core/internal";
import { expect, test } from "vitest";
import { bandOf, cellsIn, lineOf } from "./paint.ts";

const bands = (policy, percents) =>
  percents.map((percent) => bandOf(1670 * percent, marksOf(policy, 167_000)));

test("is green below 63%, yellow to 80, orange to 94, then red", () => {
  expect(bands(DEFAULT_POLICY, [62.9, 63, 80.9, 81, 94.9, 95]).join()).toBe(
    "green,yellow,yellow,orange,orange,red",
  );
});

test("the bands follow changed thresholds", () => {
  const policy = policyOf({ thresholds: { headsUp: 40, windDown: 50, emergency: "100k" } });
  expect(bands(policy, [30, 40, 50, 60]).join()).toBe("green,yellow,orange,red");
});

test("counts cells, not characters", () => {
  const [wide, minor] = ["商店のカート", "main"].map((text) => ({ text, style: "plain" }));
  const at = (width) => lineOf([minor, wide], [wide, minor], { colour: false, width });
  expect([19, 18, 8].map(at)).toEqual(["main │ 商店のカート", "商店のカート", "商店の…"]);
  expect(cellsIn("💀 ✓")).toBe(4);
});
