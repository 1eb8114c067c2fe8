import { expect, test } from "vitest";
import { costOfTurn } from "./turn-cost.ts";

test.each([
  ["the whole session", { cost: 5, tokens: 500, turnTokens: 200 }, 2],
  ["a cheaper turn alone", { cost: 2, tokens: 200, turnTokens: 200 }, 2],
  ["a dearer turn alone", { cost: 5, tokens: 500, turnTokens: 500 }, 5],
  ["the whole session, after a turn with no response", { cost: 3, tokens: 300, turnTokens: 0 }, 0],
])("a resumed turn is counted once when the host reports %s", (_, report, added) => {
  expect(costOfTurn(report, { cost: 3, tokens: 300, turnTokens: 300 })).toBe(added);
});
