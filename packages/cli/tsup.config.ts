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

/** Started at every step or render. Each holds only what it needs then, and loads `cold.cjs` for the rest. */
const HOT = {
  "hook-claude-code": `${HOOKS}/hosts/claude-code/main.ts`,
  "hook-codex": `${HOOKS}/hosts/codex/main.ts`,
  "hook-gemini": `${HOOKS}/hosts/gemini/main.ts`,
  statusline: `${HOOKS}/statusline/main.ts`,
};

/**
 * For every bundle, hot or not: an `import()` within a bundle makes esbuild initialise modules lazily, and it
 * then skips some that are reached through `export *`.
 */
const splitCold: Plugin = {
  name: "split-cold",
  setup: (build) =>
    build.onResolve({ filter: /\/(cold|secretlint)\.ts$/ }, ({ kind, path }) =>
      kind === "entry-point"
        ? undefined
        : { path: path.replace(/.*\/(\w+)\.ts$/, "./$1.cjs"), external: true },
    ),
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
    noExternal: [/^(?!.*\/(cold|secretlint)\.ts$)/],
    splitting: false,
    esbuildPlugins: [splitCold, noteInputs],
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
  bundle(HOT, { minify: true }),
  bundle(
    {
      cold: `${HOOKS}/cold.ts`,
      secretlint: `${HOOKS}/secrets/secretlint.ts`,
      cli: "src/entries/cli.ts",
      "checkpoint-resume": "src/entries/checkpoint-resume.ts",
    },
    { minify: true },
  ),
  bundle({ "context-guardian": "src/entries/bin.ts" }, { env: { HOT_BUNDLES: Object.keys(HOT).join(" ") } }),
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
