import fs from "node:fs";
import { retryWhileBusy } from "./busy.ts";
import { writingTo } from "./write-failure.ts";

const ATTEMPTS = 5;

/**
 * Changes a file that a person or a model may be editing too. It is replaced whole, with its mode, and only if
 * it still holds what `change` was given; otherwise `change` is asked again. A link stays a link.
 * @param keepTime Leaves the file's modification time as it was.
 */
export function rewriteFile(path: string, change: (text: string) => string, keepTime = false): void {
  const file = fs.realpathSync(path);
  for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
    const bytes = fs.readFileSync(file);
    const { atimeMs, mtimeMs } = fs.statSync(file);
    const text = losslessText(bytes);
    const next = change(text);
    if (next === text) return;

    const draft = `${file}.${Math.random().toString(36).slice(2)}.tmp`;
    try {
      writingTo(file, () => {
        // The copy brings the mode along, so a read-only file is refused.
        fs.copyFileSync(file, draft, fs.constants.COPYFILE_EXCL);
        fs.writeFileSync(draft, next, { flush: true });
      });
      if (keepTime) fs.utimesSync(draft, atimeMs / 1000, mtimeMs / 1000);
      if (!fs.readFileSync(file).equals(bytes)) continue;
      retryWhileBusy(() => fs.renameSync(draft, file));
      return;
    } finally {
      fs.rmSync(draft, { force: true });
    }
  }
  throw new Error("It keeps changing, so it was left as it is.");
}

/** Text that gives the same bytes when it is written back, BOM included. */
export function losslessText(bytes: Uint8Array): string {
  try {
    return new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(bytes);
  } catch {
    throw new Error("It is not UTF-8. Save it as UTF-8.");
  }
}
