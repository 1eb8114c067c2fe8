import { defineConfig } from "vitest/config";
import { fromSource, server } from "../../vitest.workspace.ts";

/** The main job on every host and framework. `TEST_VERSIONS` picks the oldest or the newest versions. */
export default defineConfig({
  ...fromSource,
  test: {
    include: [
      "e2e/versions/*.test.ts",
      "e2e/stores.test.ts",
      "e2e/frameworks-recall.test.ts",
      "packages/hooks/src/frameworks/**/*.test.ts",
    ],
    testTimeout: 240_000,
    maxWorkers: 2,
    server,
  },
});
