import { advance } from "../guard/advance.ts";
import type { Guarded } from "../guard/context.ts";
import { amendSession } from "../state/session.ts";
import { takeCheckpoint } from "./checkpoint.ts";

export async function endSession(guarded: Guarded, reason = "other"): Promise<void> {
  // Hosts allow little time here, so the cheap and vital part goes first.
  await amendSession(guarded.system, guarded.session, { ended: { at: Date.now(), reason } });
  await advance(guarded, { type: "look", at: Date.now() });
  await takeCheckpoint(guarded);
}
