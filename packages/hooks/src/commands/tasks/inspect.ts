import type { JournalHead } from "@context-guardian/core/internal";
import { currentFigures } from "../../pipeline/journal.ts";
import type { System } from "../../runtime/system.ts";
import type { AgentContext, Host } from "../../state/context.ts";
import { ENTRY_FILES } from "../../state/files.ts";
import { agentPath } from "../../state/folder.ts";
import { isLive, type ListedSession } from "../../state/liveness.ts";
import { storedHead } from "../../state/open-context.ts";
import { loadSessionContext } from "../find-context.ts";
import { type Standing, standingOf } from "./state.ts";

export interface InspectedSession extends Standing {
  context: AgentContext;
  /** What it has taken from the transcript just now is not masked. */
  checkpoint: JournalHead;
  activeAt: number;
}

/** Finds out how a session stands now. Stores nothing. */
export async function inspectSession(
  system: System,
  hosts: Host[],
  session: ListedSession,
): Promise<InspectedSession> {
  const context = await loadSessionContext(system, hosts, session);
  const judgeBy = async (checkpoint: JournalHead): Promise<InspectedSession> => {
    // Quiet steps write none of our files.
    const activeAt = Math.max(session.activeAt, checkpoint.calledAt ?? 0, checkpoint.lastReply?.at ?? 0);
    const current = { ...session, activeAt };
    const dialog = isLive(system, current)
      ? await context.host.openDialog?.(context, checkpoint.open)
      : undefined;
    const standing = standingOf(system, current, checkpoint, context.snapshot, dialog);
    return { context, checkpoint, activeAt, ...standing };
  };

  // A checkpoint of the first format has no cursor, and lacks the last reply.
  const stored = await storedHead(system, session.id);
  if (stored?.cursor && !stored.isStale) {
    const byStored = await judgeBy(stored);
    if (await hasFinalCheckpoint(context)) return byStored;
    // A host without a transcript file must be started to be read. That is worth it only to check a stale "blocked" or "done".
    if (!context.host.transcript && stored.task && byStored.state !== "blocked" && byStored.state !== "done")
      return byStored;
  }
  return judgeBy(await currentFigures(context));
}

/** A session takes a checkpoint as it ends, unless its host cuts that hook short. */
async function hasFinalCheckpoint({ system, session, dir }: AgentContext): Promise<boolean> {
  const writtenAt = (await system.stat(agentPath({ dir }, ENTRY_FILES.checkpoint)))?.modifiedAt ?? 0;
  return !!session.ended && writtenAt >= session.ended.at;
}
