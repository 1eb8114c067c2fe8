import { describe, expect, it } from "vitest";
import { FIXTURES, fixture } from "./fixtures/index.ts";
import { readWorkflow } from "./read.ts";

describe.each<[string, (text: string) => string]>([
  ["a BOM", (text) => `\uFEFF${text}`],
  ["CRLF", (text) => text.replaceAll("\n", "\r\n")],
  ["blank lines on top", (text) => `\n\n${text}`],
  ["spaces at the ends of lines", (text) => text.replace(/(?<=status.*)\n/gi, "  \n")],
  ["no final line break", (text) => text.trimEnd()],
  [
    "other spellings of statuses",
    (text) => text.replace(/in[-_ ]progress/gi, "In-Progress").replaceAll("COMPLETE", "complete"),
  ],
])("saved with %s", (_, save) => {
  it.each(FIXTURES)("%s reads the same", (name) => {
    expect(readWorkflow(name, save(fixture(name)))).toEqual(readWorkflow(name, fixture(name)));
  });
});

it.each(FIXTURES)("reads %s the same under a title", (name) => {
  const position = readWorkflow(name, fixture(name));
  expect({ ...readWorkflow(name, `# Ours\n\n${fixture(name)}`), name: position.name }).toEqual(position);
});

it("reads a file of unknown name by its extension", () => {
  expect(readWorkflow("flow.YML", "status: ACTIVE").kind).toBe("orchestration");
  expect(readWorkflow("notes.md", "Next: paint").kind).toBe("continuation-prompt");
});

describe("refusals", () => {
  const levels = Array.from({ length: 30 }, (_, n) => `a${n + 1}: &a${n + 1} [*a${n}, *a${n}, *a${n}]`);

  it.each([
    ["bad syntax", "a: 1\nb: c: d\n", /Invalid YAML at line 2/],
    ["a repeated key", "a: 1\nb: 2\na: 3\n", /line 3: The key "a" is repeated/],
    ["a second document", "a: 1\n---\nb: 2\n", /line 3: A second document/],
    ["an alias to itself", "a: &a [*a]\n", /line 1: No finished anchor/],
    ["an empty file", "\uFEFF \n", /is empty/],
    ["a list", "- a\n", /not a YAML mapping/],
    ["lines that end in CR", "a: 1\rb: 2\r", /end in CR alone/],
    ["a huge file", "#".repeat(2_000_001), /2,000,000 characters/],
    ["deep nesting", `a: ${"[".repeat(100_000)}`, /64 levels of nesting/],
    ["a flood of tokens", `a:${"\n".repeat(600_000)}`, /500,000 YAML tokens/],
    ["an alias bomb", ["a0: &a0 []", ...levels].join("\n"), /1,000,000 characters repeated by YAML aliases/],
  ])("names the cause for %s", (_, text, message) => {
    expect(() => readWorkflow("a.yaml", text)).toThrow(
      expect.objectContaining({ name: "WorkflowError", message: expect.stringMatching(message) }),
    );
  });

  it("accepts ordinary aliases and merges", () => {
    const text = "base: &base { status: DONE }\nphases:\n  - *base\n  - { <<: *base, name: Last }\n---\n";
    expect(readWorkflow("a.yaml", text)).toMatchObject({ finished: true, phase: { name: "Last" } });
  });
});
