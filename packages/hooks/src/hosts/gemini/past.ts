import * as z from "zod/mini";
import { openingRow, transcriptsBelow } from "../../pipeline/transcript/past.ts";
import { basename, dirname, join } from "../../runtime/path.ts";
import type { PastSessions } from "../../state/context.ts";
import { geminiHome } from "./settings.ts";

/** The transcripts are in tmp/PROJECT/chats, and a file beside `chats` has the project's path. */
export const past: PastSessions = {
  files: (system) =>
    transcriptsBelow(join(geminiHome(system), "tmp"), 2).filter(
      (path) => basename(dirname(path)) === "chats",
    ),
  async sessionsIn(transcript, system) {
    const header = openingRow(transcript, z.object({ sessionId: z.string(), kind: z.optional(z.string()) }));
    const cwd = (await system.read(join(transcript, "../../.project_root")))?.trim();
    return header && header.kind !== "subagent" && cwd ? [{ id: header.sessionId, cwd, transcript }] : [];
  },
};
