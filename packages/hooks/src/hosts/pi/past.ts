import * as z from "zod/mini";
import { openingRow, transcriptsBelow } from "../../pipeline/transcript/past.ts";
import { join } from "../../runtime/path.ts";
import { expandHome } from "../../runtime/project.ts";
import type { System } from "../../runtime/system.ts";
import type { PastSessions } from "../../state/context.ts";

export function piHome({ env, home }: Pick<System, "env" | "home">): string {
  return expandHome(env.PI_CODING_AGENT_DIR || "~/.pi/agent", home);
}

export const past: PastSessions = {
  files: (system) => transcriptsBelow(join(piHome(system), "sessions"), 1),
  async sessionsIn(transcript) {
    const header = openingRow(
      transcript,
      z.object({ type: z.literal("session"), id: z.string(), cwd: z.string() }),
    );
    return header ? [{ id: header.id, cwd: header.cwd, transcript }] : [];
  },
};
