import * as z from "zod/mini";
import { basename } from "../runtime/path.ts";
import type { Host, TranscriptFiles } from "../sessions/context.ts";
import { forEachRow, parseRow } from "./lines.ts";

const cursorSchema = () => z.object({ transcript: z.string(), offset: z.number() });

/** The part of a `Host` that is the same wherever a transcript is a file of JSON lines. */
export function readingFrom(transcript: TranscriptFiles): Pick<Host, "transcript" | "activitiesSince"> {
  return {
    transcript,
    async activitiesSince(context, cursor, visit) {
      const path = transcript.pathOf(context);
      const { activitiesOf } = transcript.format(!!context.agent);
      const seen = cursorSchema().safeParse(parseRow(cursor ?? "")).data;
      // Claude Code moves the file to another folder when the agent enters a worktree.
      const from = seen && basename(seen.transcript) === basename(path) ? seen.offset : 0;
      const offset = forEachRow(path, from, (row) => {
        for (const activity of activitiesOf(row)) visit(activity);
      });
      return JSON.stringify({ transcript: path, offset });
    },
  };
}
