import { emptyCheckpoint, type Messages } from "@context-guardian/core/internal";
import { changeCheckpoint } from "../journal/checkpoint.ts";
import { offerInNewSession } from "../pipeline/offer.ts";
import { reset } from "../pipeline/restore.ts";
import { cleanUp } from "../sessions/clean-up.ts";
import type { AgentContext } from "../sessions/context.ts";
import { updateSession } from "../sessions/session.ts";
import type { Payload } from "./payload.ts";

/** Opens or reopens a session, and gives the offer of earlier work if it is a new one. */
export async function startSession(context: AgentContext, { source, cwd }: Payload): Promise<Messages> {
  const { system, session } = context;
  await updateSession(system, session, { ended: undefined, resumed: undefined, cwd: cwd ?? session.cwd });
  const offer = source === "startup" ? await offerInNewSession(context) : {};
  await cleanUp(system, session.id).catch(system.log);
  return offer;
}

/** A reset within one session, which leaves no compaction in any transcript to restart the tallies. */
export async function rotateInPlace(context: AgentContext): Promise<Messages> {
  const restored = await reset(context, "rotation");
  const { tools, counts } = emptyCheckpoint();
  await changeCheckpoint(context, (current) => ({ ...current, tools, counts })).catch(context.system.log);
  return restored;
}
