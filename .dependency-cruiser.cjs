// The rules that `npm run check` holds every import to, `import()` and imports of types included.

const HOOKS = "^packages/hooks/src";
const forbid = (name, comment, from, to) => ({ name, comment, severity: "error", from, to });

module.exports = {
  forbidden: [
    forbid("no-circles", "Imports form no circle.", {}, { circular: true }),
    forbid(
      "resolvable",
      "An import that is not found would escape the other rules.",
      {},
      // opencode provides these two to the plugins of its terminal interface.
      { couldNotResolve: true, pathNot: "^(@opentui/|solid-js$)" },
    ),
    forbid(
      "core-is-lowest",
      "Imports point one way: cli, hooks, workflow, core.",
      { path: "^packages/core" },
      { path: "^packages/(workflow|hooks|cli)" },
    ),
    forbid(
      "workflow-below-hooks",
      "As above.",
      { path: "^packages/workflow" },
      { path: "^packages/(hooks|cli)" },
    ),
    forbid("hooks-below-cli", "As above.", { path: "^packages/hooks" }, { path: "^packages/cli" }),
    forbid(
      "core-needs-no-node",
      "These two run in any JavaScript runtime.",
      { path: "^packages/(core|workflow)" },
      { dependencyTypes: ["core"] },
    ),
    forbid(
      "one-way-to-start-programs",
      "Programs that npm installs would not be found on Windows.",
      { path: "^packages", pathNot: `${HOOKS}/runtime/node/programs\\.ts` },
      { path: "child_process|cross-spawn", dependencyTypesNot: ["type-only"] },
    ),
    forbid(
      "shared-code-imports-no-host",
      "The entry point passes the host in. The statusline and the Agent SDK are parts of Claude Code.",
      { path: HOOKS, pathNot: `${HOOKS}/(hosts/|statusline/|frameworks/agent-sdk/|internal\\.ts)` },
      { path: `${HOOKS}/hosts/` },
    ),
    forbid(
      "claude-code-only",
      "Neither brings another host along.",
      { path: `${HOOKS}/(statusline|frameworks/agent-sdk)/` },
      { path: `${HOOKS}/hosts/`, pathNot: `${HOOKS}/hosts/claude-code/` },
    ),
    forbid(
      "host-imports-no-other-host",
      "What two hosts share belongs in the pipeline.",
      { path: `${HOOKS}/hosts/([^/]+)/` },
      { path: `${HOOKS}/hosts/`, pathNot: `${HOOKS}/hosts/$1/` },
    ),
    forbid(
      "only-frameworks-import-frameworks",
      "A framework is an optional dependency.",
      { path: HOOKS, pathNot: `${HOOKS}/frameworks/` },
      { path: `${HOOKS}/frameworks/` },
    ),
  ],
  options: {
    tsPreCompilationDeps: true,
    doNotFollow: { path: "node_modules" },
    exclude: { path: "\\.test\\.ts$|/fixtures/" },
    enhancedResolveOptions: {
      exportsFields: ["exports"],
      conditionNames: ["source", "import", "node", "default"],
    },
  },
};
