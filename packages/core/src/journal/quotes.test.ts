import { expect, test } from "vitest";
import { quoteReplacer } from "./quotes.ts";

const ORIGINAL = "The staging door code is open sesame.\nAsk Dana before you change the lock.";
const replace = quoteReplacer([ORIGINAL, "abc123"], "X");

test.each([
  [`Said: ${ORIGINAL} Done.`, "Said: X Done."],
  [ORIGINAL.replace("\n", "\r\n        "), "X"],
  [`${ORIGINAL} ${ORIGINAL}`, "X X"],
  ["Task: The staging door code is open se…", "Task: X…"],
  [
    "The staging door code is\n[… 20 characters cut …]\nbefore you change the lock.",
    "X\n[… 20 characters cut …]\nX",
  ],
  ["😀 code abc123, yes", "😀 code X, yes"],
])("a quote goes, also when it is wrapped or cut: %j", (text, left) => {
  expect(replace(text)).toBe(left);
});

test("a text that only begins or ends like the original stays", () => {
  const text = "The staging door code is new. Tell me before you change the lock.";
  expect(replace(text)).toBe(text);
});
