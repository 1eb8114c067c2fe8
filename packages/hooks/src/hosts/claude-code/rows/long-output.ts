import { type Activity, cutInMiddle } from "@context-guardian/core/internal";
import { linesBackwards } from "../../../pipeline/transcript/lines.ts";
import type { Row } from "./shapes.ts";

// Of a long output, the host shows the model the first lines. The transcript has some more, and a file has all.
// If the command failed there is no such file: the host itself drops all but the first 30,000 characters.

const PREVIEW = /^<persisted-output>\n.*saved to: (.+)\n/;
/** A tool can imitate a preview, so no other file is ever read. */
const SAVED_OUTPUT = /[\\/][0-9a-f-]{36}[\\/]tool-results[\\/][\w-]+\.txt$/;
/** In characters, within what the journal keeps of an output. */
const KEPT = { start: 9000, end: 6000 };

/** Gives a long output its end, where the verdict is. */
export function withEndOfOutput(activity: Activity, { toolUseResult }: Row): Activity {
  if (activity.type !== "result") return activity;
  const { output = "" } = activity;
  const { stdout, persistedOutputPath } = toolUseResult ?? {};
  // Older versions name the file only in the preview.
  const [preview = "", named] = PREVIEW.exec(output) ?? [];
  const path = persistedOutputPath ?? named;
  if (typeof path !== "string") return activity;
  const start = typeof stdout === "string" ? stdout : output.slice(preview.length);
  const note = `[… the whole output is in ${path} …]`;
  const end = SAVED_OUTPUT.test(path) ? lastLinesOf(path) : [];
  return { ...activity, output: [cutInMiddle(start, KEPT.start), note, ...end].join("\n") };
}

function lastLinesOf(path: string): string[] {
  const lines: string[] = [];
  let left = KEPT.end;
  for (const line of linesBackwards(path, KEPT.end)) {
    left -= line.length + 1;
    if (left < 0) break;
    lines.unshift(line.read());
  }
  return lines;
}
