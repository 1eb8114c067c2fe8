import {
  closeSync,
  fsyncSync,
  mkdirSync,
  openSync,
  readFileSync,
  renameSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { basename, dirname } from "node:path";
import { Script } from "node:vm";
import { stateDir } from "../../stores/paths.ts";
import { homeOf } from "./home.ts";

const wrap = (source: Buffer) => `(function (require, __filename, __dirname) {${source}\n})`;

/**
 * Runs a bundle from V8's compiled form, which saves more than half of what a hook adds to Node's own start.
 * V8 checks only a source's length, so the cache file starts with the very source that it was made from.
 */
export function runCached(bundle: string, require: NodeJS.Require): void {
  const source = readFileSync(bundle);
  const folder = `${stateDir({ env: process.env, home: homeOf(process.env) })}/cache`;
  const cache = `${folder}/${basename(bundle)}-${source.length}-${process.version}-${process.arch}`;
  const stored = attempt(() => readFileSync(cache));
  const cachedData = stored?.subarray(0, source.length).equals(source)
    ? stored.subarray(source.length)
    : undefined;

  const script = new Script(wrap(source), { filename: bundle, cachedData });
  if (script.cachedDataRejected !== false) {
    process.on("exit", () => attempt(() => writeCache(cache, source, require("node:v8"))));
  }
  script.runInThisContext()(require, bundle, dirname(bundle));
}

function writeCache(cache: string, source: Buffer, v8: typeof import("node:v8")): void {
  mkdirSync(dirname(cache), { recursive: true, mode: 0o700 });
  const draft = `${cache}.${process.pid}.tmp`;
  const file = openSync(draft, "w", 0o600);
  try {
    // All of it is compiled, not only what this event ran. The flag must be back before V8 stamps the data.
    v8.setFlagsFromString("--no-lazy");
    const script = new Script(wrap(source));
    v8.setFlagsFromString("--lazy");
    writeFileSync(file, Buffer.concat([source, script.createCachedData()]));
    fsyncSync(file);
    closeSync(file);
    renameSync(draft, cache);
  } finally {
    rmSync(draft, { force: true });
  }
}

/** The cache only saves time, so no trouble with it is worth telling. */
function attempt<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}
