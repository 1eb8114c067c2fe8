import type { Call } from "@context-guardian/core/internal";
import type { AgentContext } from "../sessions/context.ts";
import { ownHandoffPath, restoredPath, samePath } from "./paths.ts";

/** All that we ever approve: writing this context's own handoff, and reading what was restored to it. */
export async function isApproved(
  context: AgentContext,
  { edits: [edited] = [], reads: [read] = [] }: Call,
): Promise<boolean> {
  const path = edited ?? read;
  if (!path) return false;
  const ours = edited ? ownHandoffPath(context) : restoredPath(context);
  // After a link, `..` leads somewhere else than it reads.
  if (/(^|[\\/])\.\.([\\/]|$)/.test(path) || !samePath(path, ours)) return false;
  return (await context.system.stat(ours))?.kind !== "other";
}
