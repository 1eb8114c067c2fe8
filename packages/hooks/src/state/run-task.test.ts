import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { nodeSystem } from "./node-system.ts";
import { claimRunAlias, newRunAlias } from "./run-task.ts";

test("an alias goes to the first session of its host, and not to one that the agent starts", async () => {
  const home = mkdtempSync(join(tmpdir(), "cg-"));
  onTestFinished(() => rmSync(home, { recursive: true }));
  const alias = newRunAlias("one");
  const system = nodeSystem({ CONTEXT_GUARDIAN_HOME: home, CONTEXT_GUARDIAN_RUN: alias });
  expect(await claimRunAlias(system, "other")).toBeUndefined();
  expect(await claimRunAlias(system, "one")).toBe(alias);
  expect(await claimRunAlias(system, "one")).toBeUndefined();
});
