import { digestOf, handoffFileNumber } from "@context-guardian/core/internal";
import { join, normalize } from "../runtime/path.ts";
import type { AgentContext } from "../sessions/context.ts";

/**
 * Each context gets a file that does not exist yet, since a host will not let a model replace one that it has
 * not read. A name that was never written to is used again, so a reminder from before a compaction stays right.
 */
export function ownHandoffPath({ session, agent, dir, snapshot }: AgentContext): string {
  const { handoffStem } = session;
  const stem = handoffStem && agent ? `${handoffStem}-${digestOf(agent)}` : handoffStem;
  return `${stem ?? join(dir, "handoff")}-${handoffFileNumber(snapshot)}.md`;
}

/** An empty file that shows that `resume` has printed this session's record. */
export function resumedRecordPath({ dir }: Pick<AgentContext, "dir">): string {
  return join(dir, "restored-by-resume.md");
}

export function samePath(one: string, other: string): boolean {
  const canonical = (path: string) =>
    normalize(path).replace(/^[a-z]:.*/i, (windows) => windows.toLowerCase());
  return canonical(one) === canonical(other);
}
