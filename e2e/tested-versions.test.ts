// e2e/versions.json is the one list of tested versions. These tests hold everything else to it.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { ROOT } from "./rig/process.ts";
import VERSIONS from "./versions.json" with { type: "json" };

const read = (path) => readFileSync(join(ROOT, path), "utf8");

test("the table in docs/hosts/README.md has every tested version, and no other", () => {
  const section = read("docs/hosts/README.md").split("## Tested versions")[1].split("\n## ")[0];
  const rows = section.matchAll(/^\|[^|]*\| `(\S+)` \| (\S+) \| (\S+) \|$/gm);
  const table = Object.fromEntries([...rows].map(([, name, oldest, newest]) => [name, { oldest, newest }]));
  expect(table).toEqual(VERSIONS);
});

test("each peer range starts at the oldest tested version", () => {
  const { peerDependencies } = JSON.parse(read("packages/hooks/package.json"));
  for (const [name, range] of Object.entries(peerDependencies))
    expect(range.split(" ")[0], name).toBe(`^${VERSIONS[name].oldest}`);
});

test("the workspace pins the newest hosts, so that the usual tests need not fetch them", () => {
  const { devDependencies } = JSON.parse(read("e2e/package.json"));
  for (const name of ["@anthropic-ai/claude-code", "@openai/codex", "@google/gemini-cli"])
    expect(devDependencies[name], name).toBe(VERSIONS[name].newest);
});
