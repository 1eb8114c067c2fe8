import { timeOf } from "../../pipeline/transcript/fields.ts";
import type { AgentContext } from "../../state/context.ts";
import { readSession, type Session, updateSession } from "../../state/session.ts";
import { earlierParts, rowAt } from "./rows/history.ts";

/** The session that a rollout was forked from. Older versions report a fork as a plain start. */
export function forkParentOf(transcript: string): string | undefined {
  const id = rowAt(transcript, 0)?.payload?.forked_from_id;
  return typeof id === "string" ? id : undefined;
}

export async function findForkParent({ system, session }: AgentContext): Promise<Session | undefined> {
  const id = forkParentOf(session.transcript);
  return id ? readSession(system, id) : undefined;
}

/**
 * We hear of a fork only with its first prompt, and it may have been made from an earlier turn. What the parent
 * did from that turn on, such as saving a handoff, is not the fork's.
 */
export async function noteForkPoint({ system, session }: AgentContext): Promise<void> {
  const parent = earlierParts(session.transcript).at(-1);
  const firstLeftOut = parent && rowAt(parent.path, parent.end);
  const times = [timeOf(firstLeftOut), timeOf(rowAt(session.transcript, 0)?.payload), Date.now()];
  await updateSession(system, session, { forkedAt: Math.min(...times.filter(Boolean)) });
}
