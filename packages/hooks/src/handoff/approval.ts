import { type Call, openCheckpoint } from "@context-guardian/core/internal";
import { basename, dirname, join } from "../runtime/path.ts";
import type { AgentContext } from "../sessions/context.ts";
import { sessionFile, worksIn } from "../sessions/session.ts";
import { contextKey, sessionsDir } from "../stores/paths.ts";
import { ownHandoffPath, resumedRecordPath, samePath } from "./paths.ts";

/** All that we ever approve: writing this context's own handoff, and reading a record that was given to it. */
export async function isApproved(
  context: AgentContext,
  { edits: [edited] = [], reads: [read] = [] }: Call,
): Promise<boolean> {
  const path = edited ?? read;
  // After a symbolic link, `..` leads to a different folder than the path suggests.
  if (!path || /(^|[\\/])\.\.([\\/]|$)/.test(path)) return false;
  const ours = edited ? ownHandoffPath(context) : await recordPathFor(context, path);
  return !!ours && samePath(path, ours) && (await context.system.stat(ours))?.kind !== "other";
}

/** The record that `path` would have to be: one restored to this agent, or one that `resume` printed for it. */
async function recordPathFor(
  { system, session, store, dir }: AgentContext,
  path: string,
): Promise<string | undefined> {
  const name = basename(path);
  if (/^restored-\d+\.md$/.test(name)) return join(dir, name);
  if (name !== basename(resumedRecordPath({ dir }))) return undefined;
  const earlier = await sessionFile(system, basename(dirname(dirname(path)))).read();
  if (!earlier?.resumed) return undefined;
  const continued = async () =>
    openCheckpoint(await store.read(contextKey(session.id), "checkpoint")).continues;
  if (!worksIn(earlier, session.project) && !(await continued()).includes(earlier.id)) return undefined;
  return resumedRecordPath({ dir: join(sessionsDir(system), contextKey(earlier.id)) });
}
