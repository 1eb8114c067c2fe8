import { lookForSave } from "../guard/advance.ts";
import type { Guarded } from "../guard/context.ts";
import { amendSession } from "../state/session.ts";
import { takeCheckpoint } from "./checkpoint.ts";

export async function endSession(guarded: Guarded, reason = "other"): Promise<void> {
  // Hosts allow little time here, so the cheap and vital part goes first.
  await amendSession(guarded.system, guarded.session, { ended: { at: Date.now(), reason } });
  await lookForSave(guarded);
  await takeCheckpoint(guarded);
}
