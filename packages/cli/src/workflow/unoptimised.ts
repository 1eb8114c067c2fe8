import { setFlagsFromString } from "node:v8";

/**
 * V8's optimising compiler starts on the YAML parser just as a usual workflow has been read, and the process
 * then waits for it. The flag is put back, since the code cache is stamped with the flags.
 */
export function unoptimised<T>(work: () => Promise<T>): Promise<T> {
  setFlagsFromString("--no-opt");
  return work().finally(() => setFlagsFromString("--opt"));
}
