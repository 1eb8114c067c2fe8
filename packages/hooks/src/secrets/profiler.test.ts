import { expect, test } from "vitest";
import { maskSecrets } from "./mask.ts";

test("masking leaves no profiler marks behind to pile up in a long-lived process", async () => {
  // Only secretlint knows this shape, so its rules have run.
  expect(await maskSecrets(`Use lin_api_${"a1".repeat(20)} here`)).toBe("Use [masked] here");
  expect(performance.getEntriesByType("mark").filter(({ name }) => name.startsWith("@core"))).toEqual([]);
});
