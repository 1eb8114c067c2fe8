import { digestOf, handoffFileNumber, resetsIn } from "@context-guardian/core/internal";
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

/** The uncut text of what was restored to this context. */
export function restoredPath({ dir, snapshot }: AgentContext): string {
  return join(dir, `restored-${resetsIn(snapshot) + 1}.md`);
}

/** The uncut text of the record that `resume` printed, for the session that goes on from this one. */
export function resumedRecordPath({ dir }: Pick<AgentContext, "dir">): string {
  return join(dir, "restored-by-resume.md");
}

export function samePath(one: string, other: string): boolean {
  const canonical = (path: string) =>
    normalize(path).replace(/^[a-z]:.*/i, (windows) => windows.toLowerCase());
  return canonical(one) === canonical(other);
}
