import type { TestProjectInlineConfiguration } from "vitest/config";

/** Sibling packages are imported from their sources, so only the end-to-end tests depend on a build. */
const fromSource = { ssr: { resolve: { conditions: ["source", "node", "import"] } } };

const projects: TestProjectInlineConfiguration[] = [
  { ...fromSource, test: { name: "unit", include: ["packages/*/src/**/*.test.ts"], testTimeout: 30_000 } },
  {
    ...fromSource,
    test: {
      name: "e2e",
      include: ["e2e/**/*.test.ts", "examples/**/*.test.ts"],
      testTimeout: 240_000,
      hookTimeout: 60_000,
    },
  },
];

export default projects;
