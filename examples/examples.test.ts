import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { testExamples } from "../e2e/rig/examples.ts";
import { ROOT } from "../e2e/rig/process.ts";
import { NODE } from "../e2e/rig/versions.ts";

testExamples(join(ROOT, "examples"), NODE);

test("all the code on the embedding page is an example's own", () => {
  const page = readFileSync(join(ROOT, "docs/guides/embed.md"), "utf8");
  const blocks = [...page.matchAll(/(?:\(\.\.\/\.\.\/(examples\/\S+\.ts)\):\n\n)?```ts\n(.*?)```/gs)];
  expect(blocks.length).toBeGreaterThanOrEqual(5);
  for (const [, file, code] of blocks) {
    expect(file, `no example is named above:\n${code}`).toBeDefined();
    const source = readFileSync(join(ROOT, file), "utf8");
    for (const passage of code.split("// …\n")) expect(source).toContain(passage);
  }
});
