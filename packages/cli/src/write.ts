import { dirname } from "node:path";
import { writingTo } from "@context-guardian/hooks/internal";
import fs from "fs-extra";
import writeFileAtomic from "write-file-atomic";

/** Replaces a file in one act, so that a full disk cannot leave half of it. Without `mode`, the file keeps its own. */
export function writeText(path: string, text: string, mode?: number): void {
  // The rename would put a file in the place of a device or a pipe.
  if (fs.statSync(path, { throwIfNoEntry: false })?.isFile() === false)
    throw new Error(`${path} is not a regular file, so it was not written.`);
  writingTo(path, () => {
    fs.ensureDirSync(dirname(path));
    writeFileAtomic.sync(path, text, { mode });
  });
}
