// An agent that cannot write its handoff file is asked to put the handoff in its reply, once for each level.
import { openCheckpoint, resetsIn } from "@context-guardian/core/internal";
import { join, resolve } from "../runtime/path.ts";
import type { AgentContext } from "../sessions/context.ts";
import { ownHandoffPath, samePath } from "./paths.ts";
import type { Writes } from "./shared-file.ts";

/** A host's own way to tell that the agent cannot write a file. */
export type WriteCheck = (context: AgentContext) => boolean | Promise<boolean>;

/** Whether the host, the agent's list of tools or a refusal in this context has shown that it cannot. */
export async function isUnableToWrite(context: AgentContext, hostSays?: WriteCheck): Promise<boolean> {
  const { system, store, key } = context;
  if ((await hostSays?.(context)) || (await system.stat(refusalMarker(context)))) return true;
  try {
    return !!openCheckpoint(await store.read(key, "checkpoint")).lacksWriteTool;
  } catch {
    // A damaged checkpoint is rebuilt elsewhere, and must not cost the reminder.
    return false;
  }
}

/** Whether the agent has just tried to write its own handoff file, and there is still no such file. */
export async function wasWriteRefused(context: AgentContext, writes: Writes | undefined): Promise<boolean> {
  const path = ownHandoffPath(context);
  const tried = [...(writes?.attempted ?? []), ...(writes?.failed ?? [])];
  const isOwn = (file: string) => samePath(resolve(context.session.cwd, file), path);
  return tried.some(isOwn) && !(await context.system.stat(path));
}

export async function rememberRefusal(context: AgentContext): Promise<void> {
  await context.system.create(refusalMarker(context), "").catch(context.system.log);
}

function refusalMarker({ dir, snapshot }: AgentContext): string {
  return join(dir, "noted", `${resetsIn(snapshot)}-write-refused`);
}
