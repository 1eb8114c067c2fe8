import { type Checkpoint, openCheckpoint } from "@context-guardian/core/internal";
import { currentFigures } from "../../journal/checkpoint.ts";
import { join } from "../../runtime/path.ts";
import type { System } from "../../runtime/system.ts";
import type { AgentContext, Host } from "../../sessions/context.ts";
import type { ListedSession } from "../../sessions/liveness.ts";
import { ENTRY_FILES } from "../../stores/file.ts";
import { loadSessionContext } from "../find-context.ts";
import { type Standing, standingOf } from "./state.ts";

export interface InspectedSession extends Standing {
  context: AgentContext;
  /** Up to date. What it has taken from the transcript just now is not masked. */
  checkpoint: Checkpoint;
  activeAt: number;
}

/** Finds out how a session stands now. Stores nothing. */
export async function inspectSession(
  system: System,
  hosts: Host[],
  session: ListedSession,
): Promise<InspectedSession> {
  const context = await loadSessionContext(system, hosts, session);
  const checkpoint = (await finalCheckpointOf(context)) ?? (await currentFigures(context));
  // Quiet steps write none of our files.
  const activeAt = Math.max(session.activeAt, checkpoint.calledAt ?? 0, checkpoint.lastReply?.at ?? 0);
  return {
    context,
    checkpoint,
    activeAt,
    ...standingOf(system, { ...session, activeAt }, checkpoint, context.snapshot),
  };
}

/** A session takes a checkpoint as it ends, unless its host cuts that hook short. */
async function finalCheckpointOf({
  system,
  session,
  store,
  key,
  dir,
}: AgentContext): Promise<Checkpoint | undefined> {
  const writtenAt = (await system.stat(join(dir, ENTRY_FILES.checkpoint)))?.modifiedAt ?? 0;
  if (!session.ended || writtenAt < session.ended.at) return undefined;
  try {
    const stored = openCheckpoint(await store.read(key, "checkpoint"));
    // One of the first format has no cursor, and lacks the last reply.
    return stored.cursor === null ? undefined : stored;
  } catch {
    return undefined;
  }
}
