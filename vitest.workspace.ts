import type { TestProjectInlineConfiguration } from "vitest/config";
import { frameworksPlugin } from "./e2e/rig/frameworks-plugin.ts";

const plugins = process.env.TEST_VERSIONS ? [frameworksPlugin] : [];

/** Sibling packages are imported from their sources, so only the end-to-end tests depend on a build. */
const fromSource = { ssr: { resolve: { conditions: ["source", "node", "import"] } } };

/** The AI SDK's event parser also has a `source` export, in TypeScript, which Node cannot load by itself. */
const server = { deps: { inline: [/node_modules\/(ai|@ai-sdk|eventsource-parser)\//] } };

const projects: TestProjectInlineConfiguration[] = [
  {
    ...fromSource,
    plugins,
    test: { name: "unit", include: ["packages/*/src/**/*.test.ts"], testTimeout: 30_000, server },
  },
  {
    ...fromSource,
    plugins,
    test: {
      name: "e2e",
      include: ["e2e/**/*.test.ts", "examples/**/*.test.ts"],
      exclude: ["**/node_modules/**", "e2e/package/**"],
      testTimeout: 240_000,
      hookTimeout: 60_000,
    },
  },
];

export default projects;
