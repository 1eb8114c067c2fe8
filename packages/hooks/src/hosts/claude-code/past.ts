import * as z from "zod/mini";
import { openingRow, transcriptsBelow } from "../../pipeline/transcript/past.ts";
import { basename, join } from "../../runtime/path.ts";
import type { PastSessions } from "../../state/context.ts";
import { configDir } from "./settings.ts";

/** A folder under `projects` is named for a path, but `a/b` and `a-b` get the same one. So the rows are asked. */
export const past: PastSessions = {
  files: (system) => transcriptsBelow(join(configDir(system), "projects"), 1),
  async sessionsIn(transcript) {
    const row = openingRow(transcript, z.object({ cwd: z.string(), isSidechain: z.optional(z.boolean()) }));
    return row && !row.isSidechain
      ? [{ id: basename(transcript).replace(/\.jsonl$/, ""), cwd: row.cwd, transcript }]
      : [];
  },
};
