import { contextStartedAt, lastCountIn } from "@context-guardian/core/internal";
import type { AgentContext } from "../../state/context.ts";
import type { TranscriptFormat } from "../../state/transcript-format.ts";
import { rowsBackwards } from "./lines.ts";

const REACH = 16 * 1024 * 1024;

/**
 * The time of a compaction that no event has reported: one that came during the present climb, and after the
 * last count that the machine saw. A falling count proves nothing, since hosts also trim old tool output.
 */
export function unreportedCompaction(
  { snapshot }: AgentContext,
  path: string,
  format: TranscriptFormat,
): number | undefined {
  const [startedAt, used] = [contextStartedAt(snapshot), lastCountIn(snapshot)];
  if (startedAt === null) return undefined;
  const read = format.backwards();
  for (const row of rowsBackwards(path, REACH)) {
    for (const activity of read(row)) {
      if (activity.at < startedAt || (activity.type === "response" && activity.used === used))
        return undefined;
      if (activity.type === "compaction") return activity.at;
    }
  }
  return undefined;
}

/** The count of the last response before the latest compaction. */
export function countBeforeCompaction(path: string, format: TranscriptFormat): number | undefined {
  const read = format.backwards();
  let isBefore = false;
  for (const row of rowsBackwards(path, REACH)) {
    for (const activity of read(row)) {
      if (isBefore && activity.type === "response" && activity.used) return activity.used;
      isBefore ||= activity.type === "compaction";
    }
  }
  return undefined;
}
