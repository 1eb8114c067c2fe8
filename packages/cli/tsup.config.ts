import { createRequire } from "node:module";
import { join, resolve } from "node:path";
import fs from "fs-extra";
import { defineConfig, type Options } from "tsup";
import * as z from "zod/mini";
import { configSchema } from "../core/src/policy/config.ts";
import { noticesFor } from "./build/notices.ts";

type Plugin = NonNullable<Options["esbuildPlugins"]>[number];

const PLUGIN = "../skill";
const OUT = `${PLUGIN}/dist`;
const HOOKS = "../hooks/src";
/** The library's Node build looks up a debugging variable for every token, and cannot be tree-shaken. */
const YAML = join(
  createRequire(resolve("../workflow/package.json")).resolve("yaml/package.json"),
  "../browser/index.js",
);

const SQLITE = createRequire(resolve("package.json")).resolve("node-sqlite3-wasm");

/** A host's `main.ts`, which it runs as a command, becomes `hook-HOST.cjs`. A `plugin.ts` becomes `HOST.cjs`. */
const HOST_ENTRIES = Object.fromEntries(
  fs
    .readdirSync(`${HOOKS}/hosts`)
    .flatMap(
      (host): Array<[string, string]> => [
        [`hook-${host}`, `${HOOKS}/hosts/${host}/main.ts`],
        [host, `${HOOKS}/hosts/${host}/plugin.ts`],
      ],
    )
    .filter(([, path]) => fs.existsSync(path)),
);

/** Large libraries that few events need. The source loads each with `import()`, and each gets a file of its own. */
const ON_DEMAND = [
  { name: "secretlint", imported: /\/secretlint\.ts$/, entry: `${HOOKS}/runtime/secrets/secretlint.ts` },
  { name: "sqlite", imported: /^node-sqlite3-wasm$/, entry: SQLITE },
  { name: "workflow", imported: /^@context-guardian\/workflow$/, entry: "../workflow/src/index.ts" },
];

const loadOnDemand: Plugin = {
  name: "load-on-demand",
  setup(build) {
    for (const { name, imported } of ON_DEMAND) {
      build.onResolve({ filter: imported }, ({ kind }) =>
        kind === "dynamic-import" ? { path: `./${name}.cjs`, external: true } : undefined,
      );
    }
  },
};

const inputs = new Set<string>();

const noteInputs: Plugin = {
  name: "note-inputs",
  setup: (build) =>
    build.onEnd(({ metafile }) => {
      for (const input of Object.keys(metafile?.inputs ?? {})) inputs.add(input);
    }),
};

function bundle(entry: Record<string, string>, options: Options = {}): Options {
  return {
    entry,
    outDir: OUT,
    format: "cjs",
    target: "node20",
    tsconfig: "../../tsconfig.json",
    noExternal: [/./],
    splitting: false,
    esbuildPlugins: [loadOnDemand, noteInputs],
    silent: true,
    define: { "import.meta.dirname": "__dirname", "import.meta.url": "__filename" },
    esbuildOptions(esbuild) {
      esbuild.conditions = ["source", "module"];
      esbuild.mainFields = ["module", "main"];
      // A git install leaves out the libraries' development dependencies, so we list those that we bundle.
      esbuild.nodePaths = ["node_modules"];
      esbuild.alias = { yaml: YAML };
      // A real `import()` would start Node's ES module loader.
      esbuild.supported = { "dynamic-import": false };
    },
    onSuccess: finish,
    ...options,
  };
}

const builds = [
  bundle(
    {
      ...HOST_ENTRIES,
      ...Object.fromEntries(ON_DEMAND.map(({ name, entry }) => [name, entry])),
      statusline: `${HOOKS}/hosts/claude-code/statusline/main.ts`,
      "statusline-refresh": `${HOOKS}/hosts/claude-code/statusline/refresh-main.ts`,
      cli: "src/entries/cli.ts",
      recall: "src/entries/recall.ts",
      "recall-server": "src/entries/recall-server.ts",
    },
    { minify: true },
  ),
  // opencode's interface gives its own rendering modules only to a plugin that imports them, in unminified code.
  bundle(
    { "opencode-tui": `${HOOKS}/hosts/opencode/tui.ts` },
    {
      format: "esm",
      noExternal: [/^(?!@opentui\/|solid-js$)/],
      external: [/^@opentui\//, "solid-js"],
    },
  ),
  // Old Nodes must be able to parse the entry, so that it can tell the user that they are too old.
  bundle({ "context-guardian": "src/entries/bin.ts" }, { minify: true, target: "node12" }),
  // The host reads a mod's source, and needs its functions to stay top-level declarations.
  bundle(
    { mod: `${HOOKS}/hosts/claude-code/mod/register.ts` },
    {
      format: "esm",
      platform: "neutral",
      target: "es2023",
      inject: [`${HOOKS}/hosts/claude-code/mod/console.ts`],
    },
  ),
];

let unfinished = builds.length;

/** The CLI's package carries the whole plugin, so that `install` has something to copy. */
async function finish(): Promise<void> {
  if (--unfinished > 0) return;
  await fs.writeFile(`${OUT}/THIRD-PARTY-NOTICES.txt`, noticesFor(inputs));
  for (const file of ["check.sh", "check.awk"])
    await fs.copy(`${HOOKS}/hosts/shared/quiet-step/${file}`, `${OUT}/${file}`);
  // The library looks for it beside its own code.
  await fs.copy(SQLITE.replace(/js$/, "wasm"), `${OUT}/node-sqlite3-wasm.wasm`);
  const schema = z.toJSONSchema(configSchema(), { target: "draft-7" });
  for (const folder of [OUT, "dist"])
    await fs.writeJson(`${folder}/config.schema.json`, schema, { spaces: 2 });

  const { files } = await fs.readJson(`${PLUGIN}/package.json`);
  for (const path of files) await fs.copy(`${PLUGIN}/${path}`, `dist/plugin/${path}`);
  const launcher = '#!/usr/bin/env node\nrequire("./plugin/dist/context-guardian.cjs");\n';
  await fs.writeFile("dist/context-guardian.cjs", launcher, { mode: 0o755 });
}

for (const folder of [OUT, "dist"]) fs.emptyDirSync(folder);

export default defineConfig(builds);
