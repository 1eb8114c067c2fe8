// Chooses the version of each host and framework that a test run uses.
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import VERSIONS from "../versions.json" with { type: "json" };
import { fetchNode, fetchPackages } from "./fetch.ts";

export type Tested = keyof typeof VERSIONS;

/** The packages of each framework, which are installed together. */
export const FRAMEWORKS: Tested[][] = [
  ["ai"],
  ["langchain", "@langchain/core"],
  ["@anthropic-ai/claude-agent-sdk"],
  ["ioredis"],
];

/** `TEST_VERSIONS=oldest` or `newest` picks that end of e2e/versions.json for Node, hosts and frameworks. */
export const END: string | undefined = process.env.TEST_VERSIONS || undefined;

/** The Node that runs the built product. Vitest keeps its own, since it needs a later Node 20 than we do. */
export const NODE: string = END ? fetchNode(testedVersion("node")) : process.execPath;

export function testedVersion(name: Tested, end: string = END ?? "newest"): string {
  if (end === "oldest" || end === "newest") return VERSIONS[name][end];
  throw new Error(`TEST_VERSIONS must be "oldest" or "newest", not "${end}"`);
}

/** What to give `npm install` for that version. */
export function specOf(name: Tested, end?: string): string {
  return `${name}@${testedVersion(name, end)}`;
}

/** The `node_modules` folder that holds a host. It is fetched unless the workspace has the wanted version. */
export function modulesWith(name: Tested, version: string = testedVersion(name)): string {
  const modules = fileURLToPath(new URL("../node_modules", import.meta.url));
  const manifest = join(modules, name, "package.json");
  const isInstalled = existsSync(manifest) && JSON.parse(readFileSync(manifest, "utf8")).version === version;
  return isInstalled ? modules : fetchPackages(`${name}@${version}`);
}
