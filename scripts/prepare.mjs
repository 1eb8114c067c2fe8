// Builds the CLI when npm installs this repository from a git URL, since no build output is committed.
import { existsSync, rmSync } from "node:fs";
import { pnpm } from "./pnpm.mjs";

const inRoot = (path) => new URL(`../${path}`, import.meta.url);
const has = (path) => existsSync(inRoot(path));

// npm runs this twice for a git install, and the pnpm that it starts would run it again.
if (!process.env.CONTEXT_GUARDIAN_BUILDING && !has("packages/cli/dist/context-guardian.cjs")) {
  if (!has("packages/cli/node_modules")) {
    // The libraries' development dependencies, and the other projects', bring whole hosts with them.
    pnpm(
      "install",
      "--frozen-lockfile",
      "--prod",
      "--filter=./packages/core",
      "--filter=./packages/workflow",
      "--filter=./packages/hooks",
    );
    // pnpm notes `--prod` there, and would start afresh on an install without it.
    rmSync(inRoot("node_modules/.modules.yaml"));
    pnpm("install", "--frozen-lockfile", "--filter=context-guardian");
  }
  pnpm("--filter=context-guardian", "run", "build");
}
