import { readFileSync } from "node:fs";
import { join } from "node:path";
import { createContext, runInContext } from "node:vm";
import { build } from "tsup";
import { expect, onTestFinished, test } from "vitest";
import { ROOT } from "./rig/process.ts";
import { createSandbox } from "./rig/sandbox.ts";

test("the built core guards a conversation in a V8 context with no Node globals", async () => {
  const box = createSandbox();
  onTestFinished(box.dispose);
  // A context loads no modules, so the build is joined to its dependencies. Nothing is shimmed.
  await build({
    entry: { core: join(ROOT, "packages/core/dist/index.js") },
    outDir: box.root,
    format: "iife",
    globalName: "core",
    platform: "neutral",
    config: false,
    silent: true,
  });
  const context = createContext();
  const globals = "[typeof process, typeof require, typeof Buffer, typeof setTimeout, typeof TextDecoder]";
  expect(runInContext(`${globals}.every((type) => type === "undefined")`, context)).toBe(true);

  runInContext(readFileSync(join(box.root, "core.global.js"), "utf8"), context);
  const guardian = runInContext("core.createGuardian({ limit: 100000 })", context);
  await guardian.prompt("a", "Write a formatter.");
  expect((await guardian.step("a", { used: 90_000 })).message).toContain("A handoff is due");
  await guardian.save("a", "The parser is finished and tested. Next action: write the printer.");
  expect(await guardian.reset("a")).toMatch(/Write a formatter.*write the printer/s);
});
