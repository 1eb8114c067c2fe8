import { defineConfig } from "tsup";

const FRAMEWORKS = ["agent-sdk", "ai-sdk", "langchain"];

export default defineConfig({
  entry: {
    ...Object.fromEntries(FRAMEWORKS.map((name) => [name, `src/frameworks/${name}/index.ts`])),
    redis: "src/state/redis.ts",
    file: "src/state/file-store.ts",
  },
  format: "esm",
  target: "node20",
  tsconfig: "../../tsconfig.json",
  dts: true,
  clean: true,
});
