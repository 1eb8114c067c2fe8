// Changesets versions only the workspace's packages. This gives their version to the root and the hosts' manifests.
import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";

const MANIFESTS = ["package.json", "packages/skill/*plugin.json", "packages/skill/*-extension.json"];

const { version } = JSON.parse(readFileSync("packages/skill/package.json", "utf8"));
for (const path of execFileSync("git", ["ls-files", ...MANIFESTS], { encoding: "utf8" })
  .trim()
  .split("\n")) {
  const text = readFileSync(path, "utf8");
  const synced = text.replace(/"version": "[^"]*"/, `"version": "${version}"`);
  if (synced === text) continue;
  if (!process.argv.includes("--check")) writeFileSync(path, synced);
  else throw new Error(`${path} is not at version ${version}. Run: node scripts/sync-versions.mjs`);
}
