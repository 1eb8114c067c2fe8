import type { System } from "../../../runtime/system.ts";
import type { AgentContext } from "../../../state/context.ts";
import { isInUsualFolder } from "../../../state/folder.ts";
import { loadContext } from "../../../state/open-context.ts";
import { readSession } from "../../../state/session.ts";
import type { Engine } from "./api.ts";
import { modHost } from "./host.ts";
import { canRunHere } from "./readiness.ts";
import { type Env, modSystem, readEnv } from "./system.ts";

let env: Env | undefined;

export async function refreshEnv($: Engine): Promise<void> {
  env = await readEnv($);
}

/** Undefined where the mod cannot work. */
export async function systemIfReady($: Engine): Promise<System | undefined> {
  if (!(await canRunHere($))) return undefined;
  env ??= await readEnv($);
  return modSystem($, env);
}

/** Works on a subagent of this session, or on its main agent. Undefined if that fails, or it is not guarded. */
export async function withAgent<Result>(
  $: Engine,
  agent: string | undefined,
  work: (context: AgentContext) => Promise<Result>,
): Promise<Result | undefined> {
  const system = await systemIfReady($);
  if (!system) return undefined;
  try {
    const id = await $.session.id();
    const session = (await isInUsualFolder(system, id)) && (await readSession(system, id));
    return session ? await work(await loadContext(system, modHost, session, agent)) : undefined;
  } catch (error) {
    await system.log(error);
    return undefined;
  }
}
