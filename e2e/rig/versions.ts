// Chooses the version of each host and framework that a test run uses.
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import VERSIONS from "../versions.json" with { type: "json" };
import { fetchPackages } from "./fetch.ts";
import { ROOT } from "./process.ts";

export type Tested = keyof typeof VERSIONS;

/** `TEST_VERSIONS=oldest` or `newest` picks that end of e2e/versions.json. Without it, the lock file decides. */
const END = process.env.TEST_VERSIONS || undefined;

/** The version of a package at the chosen end, or else the newest. */
export function testedVersion(name: Tested): string {
  if (END === undefined || END === "oldest" || END === "newest") return VERSIONS[name][END ?? "newest"];
  throw new Error(`TEST_VERSIONS must be "oldest" or "newest", not "${END}"`);
}

/** What to give `npm install` for that version. */
export function specOf(name: Tested): string {
  return `${name}@${testedVersion(name)}`;
}

/** The `node_modules` folder that holds a host. It is fetched unless the workspace has the wanted version. */
export function modulesWith(name: Tested, version: string = testedVersion(name)): string {
  const modules = join(ROOT, "e2e/node_modules");
  const manifest = join(modules, name, "package.json");
  const isInstalled = existsSync(manifest) && JSON.parse(readFileSync(manifest, "utf8")).version === version;
  return isInstalled ? modules : fetchPackages(`${name}@${version}`);
}
