import { defineConfig } from "tsup";

const SUBPATHS = ["agent-sdk", "ai-sdk", "langchain", "redis"];

export default defineConfig({
  entry: Object.fromEntries(SUBPATHS.map((name) => [name, `src/${name}/index.ts`])),
  format: "esm",
  target: "node20",
  tsconfig: "../../tsconfig.json",
  dts: true,
  clean: true,
});
