import type { Call } from "@context-guardian/core/internal";
import { handoffFileNumber } from "@context-guardian/core/internal";
import { normalize } from "../../runtime/path.ts";
import type { AgentContext } from "../context.ts";
import { handoffStemOf } from "../open-context.ts";

/**
 * Each context gets a file that does not exist yet, since a host will not let a model replace one that it has
 * not read. A name that was never written to is used again, so a reminder from before a compaction stays right.
 */
export function ownHandoffPath(context: AgentContext): string {
  return `${handoffStemOf(context)}-${handoffFileNumber(context.snapshot)}.md`;
}

/** All that we ever approve: writing this context's own handoff. */
export async function isApproved(context: AgentContext, { edits: [path] = [] }: Call): Promise<boolean> {
  // After a symbolic link, `..` leads to a different folder than the path suggests.
  if (!path || /(^|[\\/])\.\.([\\/]|$)/.test(path)) return false;
  const ours = ownHandoffPath(context);
  return samePath(path, ours) && (await context.system.stat(ours))?.kind !== "other";
}

export function samePath(one: string, other: string): boolean {
  const canonical = (path: string) =>
    normalize(path).replace(/^[a-z]:.*/i, (windows) => windows.toLowerCase());
  return canonical(one) === canonical(other);
}
