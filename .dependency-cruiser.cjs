// The rules that `npm run check` holds every import to, `import()` and imports of types included.

const HOOKS = "^packages/hooks/src";
const LAYERS = ["runtime", "state", "pipeline", "commands", "hosts", "frameworks"];
const forbid = (name, comment, from, to) => ({ name, comment, severity: "error", from, to });

module.exports = {
  forbidden: [
    forbid("no-circles", "Imports form no circle.", {}, { circular: true }),
    {
      ...forbid(
        "no-circles-in-core",
        "Nor do its folders.",
        { path: "^packages/core/src/" },
        { circular: true },
      ),
      scope: "folder",
    },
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
    ...LAYERS.slice(0, -1).map((layer, i) =>
      forbid(
        `${layer}-imports-downwards`,
        `Imports point one way: ${LAYERS.toReversed().join(", ")}.`,
        { path: `${HOOKS}/${layer}/` },
        { path: `${HOOKS}/(${LAYERS.slice(i + 1).join("|")})/` },
      ),
    ),
    forbid(
      "frameworks-bring-no-host",
      "Only the Agent SDK, which runs Claude Code, shares code with a host.",
      { path: `${HOOKS}/frameworks/` },
      { path: `${HOOKS}/hosts/`, pathNot: `${HOOKS}/hosts/claude-code/` },
    ),
    forbid(
      "host-imports-no-other-host",
      "What two hosts share belongs in `hosts/shared` or the pipeline.",
      { path: `${HOOKS}/hosts/([^/]+)/` },
      { path: `${HOOKS}/hosts/`, pathNot: `${HOOKS}/hosts/($1|shared)/` },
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
