#!/usr/bin/env node
import { existsSync } from "node:fs";
import { parseArgs } from "node:util";
import { homeOf, runCached, STATUSLINE_OPTIONS, statePath } from "@context-guardian/hooks/internal";
import { isNodeTooOld, refuseOldNode } from "./old-node.ts";

const HOOK_OPTIONS = {
  host: { type: "string", default: "claude-code" },
  manifest: { type: "boolean" },
  part: { type: "string" },
} as const;

/** Hooks, the statusline and searches must start quickly, so each has a bundle of its own, smaller than the CLI's. */
function ownBundle([command, ...args]: string[]): string | undefined {
  try {
    if (command === "statusline" && parseArgs({ args, options: STATUSLINE_OPTIONS }))
      return `${__dirname}/statusline.cjs`;
    // `--transcript` promises to store nothing, so it must not leave a code cache either.
    if (command === "recall" && !args.some((arg) => arg.startsWith("--transcript")))
      return `${__dirname}/recall.cjs`;
    if (command !== "hook") return undefined;
    const { host } = parseArgs({ args, options: HOOK_OPTIONS }).values;
    return [`${__dirname}/hook-${encodeURIComponent(host)}.cjs`].find(existsSync);
  } catch {
    // The CLI shows the help, or names the mistake.
    return undefined;
  }
}

function run(args: string[]): void {
  const bundle = ownBundle(args);
  if (bundle) runCached(bundle, statePath({ env: process.env, home: homeOf(process.env) }, "cache"), require);
  else require(`${__dirname}/cli.cjs`);
}

if (isNodeTooOld()) refuseOldNode(process.argv[2]);
else run(process.argv.slice(2));
