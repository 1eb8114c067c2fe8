// An agent that cannot write its handoff file is asked to put the handoff in its reply, once for each level.

import { resolve } from "../../runtime/path.ts";
import type { AgentContext } from "../context.ts";
import { markInContext, storedHead } from "../open-context.ts";
import { ownHandoffPath, samePath } from "./paths.ts";
import type { Writes } from "./shared-file.ts";

const REFUSED = "write refused";

/** A host's own way to tell that the agent cannot write a file. */
export type WriteCheck = (context: AgentContext) => boolean | Promise<boolean>;

/** Whether the host, the agent's list of tools or a refusal in this context has shown that it cannot. */
export async function isUnableToWrite(context: AgentContext, hostSays?: WriteCheck): Promise<boolean> {
  if ((await hostSays?.(context)) || (await markInContext(context, REFUSED).isSet())) return true;
  return !!(await storedHead(context.system, context.session.id, context.agent))?.lacksWriteTool;
}

/** Whether the agent has just tried to write its own handoff file, and there is still no such file. */
export async function wasWriteRefused(context: AgentContext, writes: Writes | undefined): Promise<boolean> {
  const path = ownHandoffPath(context);
  const tried = [...(writes?.attempted ?? []), ...(writes?.failed ?? [])];
  const isOwn = (file: string) => samePath(resolve(context.session.cwd, file), path);
  return tried.some(isOwn) && !(await context.system.stat(path));
}

export async function rememberRefusal(context: AgentContext): Promise<void> {
  await markInContext(context, REFUSED).set().catch(context.system.log);
}
