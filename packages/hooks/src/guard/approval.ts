import { type Guarded, ownHandoffPath, restoredPath, samePath } from "./context.ts";

/** All that we ever approve: writing this context's own handoff, and reading what was restored to it. */
export async function isApproved(guarded: Guarded, access: "read" | "write", path: string): Promise<boolean> {
  const ours = access === "write" ? ownHandoffPath(guarded) : restoredPath(guarded);
  // After a link, `..` leads somewhere else than it reads.
  if (!guarded.policy.enabled || /(^|[\\/])\.\.([\\/]|$)/.test(path) || !samePath(path, ours)) return false;
  return (await guarded.system.stat(ours))?.kind !== "other";
}
