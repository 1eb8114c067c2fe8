import * as z from "zod/mini";
import type { Host, TranscriptFiles } from "../../state/context.ts";
import { forEachActivity } from "./activities.ts";
import { parseRow } from "./lines.ts";

const cursorSchema = () =>
  z.object({ transcript: z.string(), offset: z.number(), mark: z.optional(z.string()) });

/** The part of a `Host` that is the same wherever a transcript is a file of JSON lines. */
export function readingFrom(transcript: TranscriptFiles): Pick<Host, "transcript" | "activitiesSince"> {
  return {
    transcript,
    async activitiesSince(context, cursor, visit) {
      const position = cursorSchema().safeParse(parseRow(cursor ?? "")).data;
      const format = transcript.format(!!context.agent);
      return JSON.stringify(forEachActivity(transcript.pathOf(context), format, visit, position));
    },
  };
}
