import {
  type Dispatched,
  digestOf,
  dispatch,
  type GuardianEvent,
  isDue,
  oneLine,
  type Setting,
  type Sighting,
  type Words,
  wordsFor,
} from "@context-guardian/core/internal";
import { sessionFile } from "../state/session.ts";
import { type Guarded, ownHandoffPath, recoverSnapshot } from "./context.ts";
import { makeHandoffFolder } from "./project-folder.ts";
import { type SharedHandoff, type Writes, watchShared } from "./shared-handoff.ts";
import { clockLag, sight } from "./sighting.ts";

export type Advanced = Dispatched & Words;

export interface Circumstances {
  writes?: Writes;
  /** A sentence for the emergency message, worked out only if that is sent. */
  emergencyRemark?: () => Promise<string | undefined>;
}

/** One event through the guardian: look at the handoff files, step the machine, put the effects into words. */
export async function advance(
  guarded: Guarded,
  event: GuardianEvent,
  { writes, emergencyRemark }: Circumstances = {},
): Promise<Advanced> {
  const { system, store, session, agent, key, dir, policy } = guarded;
  const observes = policy.enabled && "at" in event && event.type !== "reset";
  const shared: SharedHandoff = observes ? await watchShared(guarded, writes) : {};
  const handoff = observes ? await latestHandoff(guarded, shared) : undefined;

  const result = await dispatch(
    store,
    key,
    handoff ? ({ ...event, handoff } as GuardianEvent) : event,
    policy,
    {
      open: (stored) => recoverSnapshot(system, dir, stored),
      thrifty: system.thrifty,
    },
  );
  guarded.snapshot = result.snapshot;
  const asks = event.type === "requested" || (isDue(result.snapshot.state) && result.effects.length > 0);
  if (asks && !shared.path) await makeHandoffFolder(system, session).catch(system.log);
  if (!result.effects.length && result.before.state === result.snapshot.state) return result;

  if (result.effects.some(({ type }) => type === "checkpoint")) {
    // A failed checkpoint must not cost the reminder.
    await system.checkpoint(session.id, agent).catch(system.log);
    Object.assign(session, await sessionFile(system, session.id).read());
  }
  const emergency = result.snapshot.state === "emergency" ? await emergencyRemark?.() : undefined;
  return { ...result, ...wordsFor(result, settingOf(guarded, shared, emergency)) };
}

/** Records a handoff that has been written since the last step. It asks for nothing. */
export async function lookForSave(guarded: Guarded, at: number = Date.now()): Promise<void> {
  await advance(guarded, { type: "look", at });
}

function settingOf(guarded: Guarded, shared: SharedHandoff, emergency?: string): Setting {
  const { policy, agent, session } = guarded;
  const workflow = agent || session.workflow === shared.path ? undefined : session.workflow;
  return {
    policy,
    subagent: !!agent,
    target: shared.path ? { path: shared.path, shared: true } : { path: ownHandoffPath(guarded) },
    remarks: {
      always:
        workflow && `Bring the workflow file ${JSON.stringify(oneLine(workflow, 300))} up to date as well.`,
      emergency,
    },
  };
}

async function latestHandoff(guarded: Guarded, shared: SharedHandoff): Promise<Sighting | undefined> {
  const { system, dir, snapshot } = guarded;
  const sighting = shared.sighting ?? (await sight(system, ownHandoffPath(guarded)));
  const { crossing, seen } = snapshot.memory;
  if (!sighting || !crossing || sighting.modifiedAt >= crossing.at) return sighting;
  if (seen[sighting.path ?? ""] === digestOf(sighting.text)) return sighting;
  // New text that seems to predate the crossing: the file system's clock may be behind.
  return { ...sighting, modifiedAt: sighting.modifiedAt + (await clockLag(system, dir)) };
}
