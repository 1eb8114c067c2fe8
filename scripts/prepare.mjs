// Builds the CLI when npm installs this repository from a git URL, since no build output is committed.
import { existsSync, rmSync, writeFileSync } from "node:fs";
import { pnpm } from "./pnpm.mjs";

const inRoot = (path) => new URL(`../${path}`, import.meta.url);
const has = (path) => existsSync(inRoot(path));

/** npm hides what a git dependency's scripts print, so this goes straight to the terminal. */
function tell(line) {
  try {
    writeFileSync(process.platform === "win32" ? "\\\\.\\CONOUT$" : "/dev/tty", `\r${line}\n`, {
      flag: "r+",
    });
  } catch {
    console.error(line);
  }
}

// npm runs this twice for a git install, and the pnpm that it starts would run it again.
if (!process.env.CONTEXT_GUARDIAN_BUILDING && !has("packages/cli/dist/context-guardian.cjs")) {
  tell("Building context-guardian from its source. This takes about a minute.");
  // npx may leave without a word when this script fails.
  process.on("exit", (status) => {
    if (status) tell("The build failed. To see why, clone the repository and run: npm run build");
  });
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
