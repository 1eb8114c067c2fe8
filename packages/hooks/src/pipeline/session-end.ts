import { takeCheckpoint } from "../journal/checkpoint.ts";
import type { AgentContext } from "../sessions/context.ts";
import { updateSession } from "../sessions/session.ts";
import { checkForNewHandoff } from "./send-event.ts";

export async function endSession(context: AgentContext, reason = "other"): Promise<void> {
  // Hosts allow little time here, so the cheap and vital part goes first.
  await updateSession(context.system, context.session, { ended: { at: Date.now(), reason } });
  await checkForNewHandoff(context);
  await takeCheckpoint(context);
}
