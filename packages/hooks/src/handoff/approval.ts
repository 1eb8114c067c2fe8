import type { Call } from "@context-guardian/core/internal";
import type { AgentContext } from "../sessions/context.ts";
import { ownHandoffPath, samePath } from "./paths.ts";

/** All that we ever approve: writing this context's own handoff. */
export async function isApproved(context: AgentContext, { edits: [path] = [] }: Call): Promise<boolean> {
  // After a symbolic link, `..` leads to a different folder than the path suggests.
  if (!path || /(^|[\\/])\.\.([\\/]|$)/.test(path)) return false;
  const ours = ownHandoffPath(context);
  return samePath(path, ours) && (await context.system.stat(ours))?.kind !== "other";
}
