import { defineConfig } from "tsup";

export default defineConfig({
  entry: { index: "src/index.ts", internal: "src/internal.ts" },
  format: "esm",
  platform: "neutral",
  target: "es2023",
  tsconfig: "../../tsconfig.json",
  dts: true,
  clean: true,
});
