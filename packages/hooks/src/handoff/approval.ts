import { type AgentContext, ownHandoffPath, restoredPath, samePath } from "../sessions/context.ts";

/** All that we ever approve: writing this context's own handoff, and reading what was restored to it. */
export async function isApproved(
  context: AgentContext,
  access: "read" | "write",
  path: string,
): Promise<boolean> {
  const ours = access === "write" ? ownHandoffPath(context) : restoredPath(context);
  // After a link, `..` leads somewhere else than it reads.
  if (!context.policy.enabled || /(^|[\\/])\.\.([\\/]|$)/.test(path) || !samePath(path, ours)) return false;
  return (await context.system.stat(ours))?.kind !== "other";
}
