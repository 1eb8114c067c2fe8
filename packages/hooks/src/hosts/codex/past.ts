import * as z from "zod/mini";
import { openingRow, transcriptsBelow } from "../../pipeline/transcript/past.ts";
import { join } from "../../runtime/path.ts";
import type { PastSessions } from "../../state/context.ts";
import { codexHome } from "./settings.ts";

export const past: PastSessions = {
  files: (system) => [
    // YEAR/MONTH/DAY
    ...transcriptsBelow(join(codexHome(system), "sessions"), 3),
    ...transcriptsBelow(join(codexHome(system), "archived_sessions"), 0),
  ],
  async sessionsIn(transcript) {
    const payload = z.object({
      id: z.string(),
      session_id: z.optional(z.string()),
      cwd: z.string(),
      source: z.optional(z.unknown()),
    });
    const header = openingRow(transcript, z.object({ type: z.literal("session_meta"), payload }))?.payload;
    // A subagent's prompts are not the user's.
    if (!header || "subagent" in Object(header.source)) return [];
    return [{ id: header.session_id ?? header.id, cwd: header.cwd, transcript }];
  },
};
