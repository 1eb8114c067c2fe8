import { emptyCheckpoint, type Words } from "@context-guardian/core/internal";
import { changeCheckpoint } from "../chores/checkpoint.ts";
import { cleanUp } from "../chores/clean-up.ts";
import { offerInNewSession } from "../chores/offer.ts";
import { reset } from "../chores/restore.ts";
import type { Guarded } from "../guard/context.ts";
import { amendSession } from "../state/session.ts";
import type { Payload } from "./payload.ts";

/** Opens or reopens a session, and gives the offer of earlier work if it is a new one. */
export async function startSession(guarded: Guarded, { source, cwd }: Payload): Promise<Words> {
  const { system, session } = guarded;
  await amendSession(system, session, { ended: undefined, resumed: undefined, cwd: cwd ?? session.cwd });
  const offer = source === "startup" ? await offerInNewSession(guarded) : {};
  await cleanUp(system, session.id).catch(system.log);
  return offer;
}

/** A reset within one session, which leaves no compaction in any transcript to restart the tallies. */
export async function rotateInPlace(guarded: Guarded): Promise<Words> {
  const restored = await reset(guarded, "rotation");
  const { tools, counts } = emptyCheckpoint();
  await changeCheckpoint(guarded, (current) => ({ ...current, tools, counts })).catch(guarded.system.log);
  return restored;
}
