import type { TestProjectInlineConfiguration } from "vitest/config";
import { frameworksPlugin } from "./e2e/rig/frameworks-plugin.ts";

/** Sibling packages are imported from their sources, so only the end-to-end tests depend on a build. */
export const fromSource = {
  ssr: { resolve: { conditions: ["source", "node", "import"] } },
  plugins: process.env.TEST_VERSIONS ? [frameworksPlugin] : [],
};

/** The AI SDK's event parser also has a `source` export, in TypeScript, which Node cannot load by itself. */
export const server = { deps: { inline: [/node_modules\/(ai|@ai-sdk|eventsource-parser)\//] } };

const projects: TestProjectInlineConfiguration[] = [
  {
    ...fromSource,
    test: { name: "unit", include: ["packages/*/src/**/*.test.ts"], testTimeout: 30_000, server },
  },
  {
    ...fromSource,
    test: {
      name: "e2e",
      include: ["e2e/**/*.test.ts", "examples/**/*.test.ts"],
      exclude: ["**/node_modules/**", "e2e/package/**", "e2e/versions/**"],
      testTimeout: 240_000,
      hookTimeout: 60_000,
      server,
    },
  },
];

export default projects;
