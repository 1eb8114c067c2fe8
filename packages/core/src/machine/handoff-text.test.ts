import { expect, test } from "vitest";
import { findFlaw, reportOf } from "./handoff-text.ts";

test.each([
  "Next: add the discount to checkout, then run the tests.",
  "\ufeff# Handoff\r\n\r\n- [x] cart total\r\n- [ ] discount in checkout.ts, with its tests\r\n",
  "<next_action>\nCommit the audit report, then close the milestone.\n</next_action>",
  "次は割引を追加して、テストを実行する。",
])("%j has substance", (text) => expect(findFlaw(text)).toBeUndefined());

test.each([
  "Handoff saved.",
  "# Handoff\n\n## In progress\n\n## What is left\n\n## Decisions and dead ends\n\n## Files to read first\n",
  "## In progress\nTODO\n## Left\nTBD\n## Decisions\n[describe the decisions that were made]\n## Next\n<the next action goes here>",
  "**In progress:**\n**What is left:** ...\n**Decisions and dead ends:** none\n**Continuation prompt:** TBD",
  "This is a placeholder for the handoff, which comes later.",
  "-".repeat(500),
])("%j is a placeholder", (text) => expect(findFlaw(text)).toBe("placeholder"));

test("a handoff past 1 MB is refused", () => {
  expect(findFlaw("word ".repeat(300_000))).toBe("tooLarge");
});

test.each([
  ["All done.\n\nSTATUS: done", "done", ""],
  ["All done. STATUS: done", "done", ""],
  ["Ran:\n```sh\nnpm test\n```\nSTATUS: done\nThe tests pass.", "done", ""],
  ["- Parser: done\n- Lexer: done\n\nSTATUS: done", "done", ""],
  ["STATUS: blocked\nWhich colour?", "blocked", "Which colour?"],
  ["**Status:** Done\r\n", "done", ""],
  ["```\nSTATUS: blocked - no API key\n```", "blocked", "no API key"],
])("%j reports its status", (message, report, why) => expect(reportOf(message)).toEqual({ report, why }));

test.each([
  'I will say "STATUS: done" when it is.',
  "STATUS: done\nbut then\nmore work\nturned up",
  "STATUS: doneness",
  "Not finished. At the end I will write\n\n```\nSTATUS: done\n```",
  "Not finished. The script prints\n~~~text\nSTATUS: done",
  "Not finished. You asked for\n> STATUS: done",
  "Not finished. At the end I will write:\nSTATUS: done",
  "1. Parser\n   Status: done\n2. Lexer: shall I rewrite it?",
  "- Lexer: open\n- Parser is in. Status: done",
  "Parser\nStatus: done\nWhich lexer do you want?",
  "Lexer\nStatus: open\nParser\nStatus: done",
  "STATUS: done\nShall I do the lexer too?",
  "STATUS: done\nWait, two tests still fail.",
  "- Status: done with step 2 of 5; step 3 is next.",
  "STATUS: done with step 2",
  "Status: blocked on review, so I did the docs.",
])("%j reports none", (message) => expect(reportOf(message)).toBeUndefined());
