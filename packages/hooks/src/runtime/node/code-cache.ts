import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename, dirname } from "node:path";
import { Script } from "node:vm";

const wrap = (source: Buffer) => `(function (require, __filename, __dirname) {${source}\n})`;

/**
 * Runs a bundle from V8's compiled form, which saves more than half of what a hook adds to Node's own start.
 * V8 checks little of that form, and crashes on a damaged one. So the cache file holds the source and two copies
 * of the compiled form, and is used only if all of it agrees. (Loading `node:crypto` for a checksum would cost a
 * third of what the cache saves.)
 */
export function runCached(bundle: string, folder: string, require: NodeJS.Require): void {
  const source = readFileSync(bundle);
  const cache = `${folder}/${basename(bundle)}-${source.length}-${process.version}-${process.arch}`;
  const cachedData = attempt(() => readCache(cache, source));

  const script = new Script(wrap(source), { filename: bundle, cachedData });
  if (script.cachedDataRejected !== false) {
    process.on("exit", () => attempt(() => writeCache(cache, source, require("node:v8"))));
  }
  script.runInThisContext()(require, bundle, dirname(bundle));
}

function readCache(cache: string, source: Buffer): Buffer | undefined {
  const stored = readFileSync(cache);
  const middle = (source.length + stored.length) >> 1;
  const compiled = stored.subarray(source.length, middle);
  const isSound =
    source.equals(stored.subarray(0, source.length)) && compiled.equals(stored.subarray(middle));
  return isSound ? compiled : undefined;
}

function writeCache(cache: string, source: Buffer, v8: typeof import("node:v8")): void {
  // All of it is compiled, not only what this event ran. The flag must be back before V8 stamps the data.
  v8.setFlagsFromString("--no-lazy");
  const script = new Script(wrap(source));
  v8.setFlagsFromString("--lazy");
  const compiled = script.createCachedData();
  mkdirSync(dirname(cache), { recursive: true, mode: 0o700 });
  // A reader that meets a half-written file ignores it.
  writeFileSync(cache, Buffer.concat([source, compiled, compiled]), { mode: 0o600 });
}

/** The cache only saves time, so no trouble with it is worth telling. */
function attempt<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}
