import { nextStepOf } from "@context-guardian/core/internal";
import fc from "fast-check";
import { expect, it } from "vitest";
import { parse } from "yaml";
import { FIXTURES, fixture } from "./fixtures/index.ts";
import {
  describePosition,
  readQueue,
  readWorkflow,
  tickItem,
  WorkflowError,
  writeResumption,
} from "./index.ts";

const RUNS = { seed: 20260504, numRuns: 250 };
const SCRAPS = [
  "\n",
  "\r\n",
  ": ",
  "- ",
  "- [ ] ",
  "# ",
  "**",
  "|",
  "```",
  "<!--",
  "[",
  "{",
  "&a ",
  "*a",
  "null",
  "  ",
];

const scrap = fc.oneof(fc.constantFrom(...SCRAPS), fc.string({ unit: "binary", maxLength: 4 }));
const damaged = fc
  .tuple(fc.constantFrom(...FIXTURES), fc.array(fc.tuple(fc.nat(2000), fc.nat(30), scrap), { maxLength: 4 }))
  .map(([name, cuts]) => ({
    name,
    text: cuts.reduce((text, [at, length, insert]) => {
      const start = at % (text.length + 1);
      return text.slice(0, start) + insert + text.slice(start + length);
    }, fixture(name)),
  }));

function unlessRefused<T>(action: () => T): T | undefined {
  try {
    return action();
  } catch (error) {
    if (error instanceof WorkflowError) return undefined;
    throw error;
  }
}

it("reads a damaged file into plain JSON, or refuses it", () => {
  const property = fc.property(damaged, ({ name, text }) => {
    expect(text).toContain(nextStepOf(text) ?? "");
    const position = unlessRefused(() => readWorkflow(name, text));
    if (!position) return;
    expect(JSON.parse(JSON.stringify(position))).toStrictEqual(position);
    expect(describePosition(position)).toContain("Next action");
  });
  fc.assert(property, RUNS);
});

it("writes into a damaged file without changing how it reads, or refuses it", () => {
  const property = fc.property(
    damaged.filter(({ name }) => name.endsWith(".yaml")),
    ({ name, text }) => {
      const written = unlessRefused(() => writeResumption(text, { now: 0, contextFill: 0.5 }));
      if (written) expect(readWorkflow(name, written)).toEqual(readWorkflow(name, text));
    },
  );
  fc.assert(property, RUNS);
});

it("leaves all outside the section alone, keeps its comments, and is idempotent", () => {
  const before = fc.constantFrom(
    "status: ACTIVE\n",
    "# top\n---\nphases: [{ id: 1 }]\n\n",
    "text: |+\n  kept\n\n",
    "empty:\n",
  );
  const section = fc.constantFrom(
    "",
    "resumption:\n",
    "resumption: ~ # note\n",
    "resumption: # note\n",
    "resumption:\n  # note\n",
    "resumption: {}\n",
    "resumption: { next_step: null, a: [1], } # note\n",
    "resumption:\n    next_step: # note\n    current_state:\n",
    "resumption:\n  next_step: >\n    folded\n    text\n",
    "resumption:\n  files_to_read:\n  - a # note\n  -\n",
    "resumption:\n  recovery_state: {}\n",
    "resumption:\n  recovery_state:\n    current_phase: 1\n    # note\n",
  );
  const after = fc.constantFrom("", "\n# below\nlast: 1\n", "last:   'x'", "...\n");
  const ending = fc.constantFrom("\n", "\r\n");
  const property = fc.property(
    before,
    section,
    after,
    ending,
    fc.string(),
    (above, own, below, eol, handoffPath) => {
      const [head = "", middle = "", tail = ""] = [above, own, below].map((part) =>
        part.replaceAll("\n", eol),
      );
      const text = head + middle + tail;
      const update = { now: 0, contextFill: 0.5, handoffPath };
      const written = writeResumption(text, update);
      expect(written.startsWith(head)).toBe(true);
      expect(own ? written.endsWith(tail) : written.includes(tail.trimEnd())).toBe(true);
      expect(written.includes("# note")).toBe(own.includes("# note"));
      expect({ ...parse(written), resumption: 0 }).toEqual({ ...parse(text), resumption: 0 });
      expect(parse(written).resumption.context_guardian.handoff).toBe(handoffPath);
      expect(writeResumption(written, update)).toBe(written);
    },
  );
  fc.assert(property, RUNS);
});

it("ticks exactly the item asked for", () => {
  const queue = fc.array(fc.oneof(scrap, fc.constantFrom("\n- [ ] a", "\n1. [x] b")), { size: "medium" });
  const property = fc.property(queue, (parts) => {
    const text = parts.join("");
    const items = unlessRefused(() => readQueue(text)) ?? [];
    for (const item of items) {
      const expected = items.map((other) => ({ ...other, done: other.done || other === item }));
      expect(readQueue(tickItem(text, item))).toEqual(expected);
    }
  });
  fc.assert(property, RUNS);
});
