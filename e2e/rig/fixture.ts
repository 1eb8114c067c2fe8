import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { createSandbox, type Sandbox } from "./sandbox.ts";

/** A sandbox that lasts for the current test. */
export function sandbox(): Sandbox {
  const box = createSandbox();
  onTestFinished(box.dispose);
  return box;
}

/** What the hooks have logged. They hide every failure from the host, so tests look here. */
export function loggedErrors({ state }: Sandbox): string {
  const log = join(state, "errors.log");
  return existsSync(log) ? readFileSync(log, "utf8") : "";
}
