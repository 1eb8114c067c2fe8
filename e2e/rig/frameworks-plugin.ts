import { join } from "node:path";
import type { Plugin } from "vitest/config";
import { fetchPackages } from "./fetch.ts";
import { FRAMEWORKS, specOf } from "./versions.ts";

/** Makes tests import each framework at the version that `TEST_VERSIONS` picks, instead of the lock file's. */
export const frameworksPlugin: Plugin = {
  name: "tested-frameworks",
  enforce: "pre",
  resolveId(source, importer) {
    if (importer?.includes("/node_modules/")) return undefined;
    // LangGraph is whichever version `langchain` brings.
    const imported = source.replace("@langchain/langgraph", "langchain");
    const names = FRAMEWORKS.find((group) => group.some((name) => `${imported}/`.startsWith(`${name}/`)));
    return (
      names && this.resolve(source, join(fetchPackages(...names.map((name) => specOf(name))), "index.js"))
    );
  },
};
