import { expect, it } from "vitest";
import { nextStepOf } from "./next-step.ts";

it.each([
  [
    "a heading, with its subsections",
    "# Notes\n\n",
    "## What to do next\nPaint.\n### Walls\nBlue.",
    "\n## Risks\nRain.",
  ],
  ["a numbered heading", "## Done\nSanding.\n", "## 5. 🎯 Next Action\nPaint.", "\n"],
  ["a bold label", "**State:** dry\n", "**Next:**\nDo these:\n**1. Paint**", "\n\n**Risks:** rain"],
  ["a plain label", "Sanding is done.\n", "Next step: paint.", "\n\nThanks."],
  ["a tag", "<work>\n<left>\nAll.\n</left>\n", "<next_action>\nPaint.\n</next_action>", "\n</work>"],
  ["CRLF text with a BOM", "\uFEFF", "## Resuming\r\nPaint.", "\r\n## Risks\r\n"],
  [
    "the continuation prompt, over a list",
    "## Next steps\n- All\n",
    "## Continuation prompt\n```\n# Paint\n```",
    "",
  ],
  [
    "the next action, under a title",
    "# Continuation prompt\n## Done\nSanding.\n",
    "## Next action\nPaint.",
    "",
  ],
  [
    "what remains, with its command",
    "",
    "## Remaining tasks\n- Paint\n## Resume command\n/paint",
    "\n## Risks",
  ],
  [
    "the newest entry on top",
    "## 2026-05-02\n",
    "**Next:** paint",
    "\n## 2026-05-01\n### Next action\nSand.",
  ],
  ["the newest entry at the end", "## 2026-05-01\n**Next:** sand\n## 2026-05-02\n", "**Next:** paint", ""],
  ["an underlined heading", "Notes\n=====\n\n", "Next steps\n----------\nPaint.", "\n\nRisks\n-----\nRain."],
  ["a heading after a fence left open in a list", "- Ran\n  ```\n  make\n", "## Next action\nPaint.", ""],
  ["a label above a rule", "", "**Next:** paint", "\n---\nThanks."],
  ["a heading between HTML tags", "<section>\n", "## Next action\nPaint.", "\n## Risks\n</section>"],
  ["a section that is not empty", "## Next action\n\n", "## What is left\nPaint.", ""],
])("finds %s", (_, before, passage, after) => {
  expect(nextStepOf(before + passage + after)).toBe(passage);
});

it.each(["## Next.js setup\nDone.", "```\n## Next step\nPaint.\n```", "<!--\n## Next step\nPaint.\n-->", ""])(
  "finds nothing in %j",
  (markdown) => {
    expect(nextStepOf(markdown)).toBeUndefined();
  },
);

it("gives up on a handoff that is nested too deeply, without failing", () => {
  expect(nextStepOf(`## Next action\n${"- ".repeat(100)}Paint.`)).toBeUndefined();
});
