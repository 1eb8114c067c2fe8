import {
  type Dispatched,
  digestOf,
  dispatch,
  type GuardianEvent,
  type HandoffFile,
  isDue,
  type MessageOptions,
  type Messages,
  messagesFor,
  oneLine,
} from "@context-guardian/core/internal";
import { clockLag, readHandoffFile } from "../handoff/file.ts";
import { ownHandoffPath } from "../handoff/paths.ts";
import { makeHandoffFolder } from "../handoff/project-folder.ts";
import { type SharedHandoff, type Writes, watchSharedFile } from "../handoff/shared-file.ts";
import type { System } from "../runtime/system.ts";
import type { AgentContext } from "../sessions/context.ts";
import { recoverSnapshot } from "../sessions/open-context.ts";
import { sessionFile } from "../sessions/session.ts";

export type EventResult = Dispatched & Messages;

export interface EventOptions {
  writes?: Writes;
  /** Carries out the `checkpoint` effect, which only a step, a prompt or an end of turn can have. */
  takeCheckpoint?(context: AgentContext): Promise<unknown>;
  /** A sentence for the emergency message, worked out only if that is sent. */
  emergencyRemark?(system: System): Promise<string | undefined>;
}

/** One event through the guardian: look at the handoff files, step the machine, put the effects into words. */
export async function sendEvent(
  context: AgentContext,
  event: GuardianEvent,
  { writes, takeCheckpoint, emergencyRemark }: EventOptions = {},
): Promise<EventResult> {
  const { system, store, session, key, dir, policy } = context;
  const observes = policy.enabled && "at" in event && event.type !== "reset";
  const shared: SharedHandoff = observes ? await watchSharedFile(context, writes) : {};
  const handoff = observes ? await latestHandoff(context, shared) : undefined;

  const result = await dispatch(
    store,
    key,
    handoff ? ({ ...event, handoff } as GuardianEvent) : event,
    policy,
    {
      open: (stored) => recoverSnapshot(system, dir, stored),
      skipsSmallWrites: system.skipsSmallWrites,
    },
  );
  context.snapshot = result.snapshot;
  const asks = event.type === "requested" || (isDue(result.snapshot.state) && result.effects.length > 0);
  if (asks && !shared.path) await makeHandoffFolder(system, session).catch(system.log);
  if (!result.effects.length && result.before.state === result.snapshot.state) return result;

  // Each handoff goes into the journal before the next one replaces it.
  if (result.effects.some(({ type }) => type === "checkpoint" || type === "keep")) {
    // A failed checkpoint must not cost the reminder.
    await takeCheckpoint?.(context).catch(system.log);
    Object.assign(session, await sessionFile(system, session.id).read());
  }
  const emergency = result.snapshot.state === "emergency" ? await emergencyRemark?.(system) : undefined;
  return { ...result, ...messagesFor(result, messageOptionsOf(context, shared, emergency)) };
}

/** Records a handoff that has been written since the last step. It asks for nothing. */
export async function checkForNewHandoff(context: AgentContext, at: number = Date.now()): Promise<void> {
  await sendEvent(context, { type: "look", at });
}

function messageOptionsOf(context: AgentContext, shared: SharedHandoff, emergency?: string): MessageOptions {
  const { policy, agent, session } = context;
  const workflow = agent || session.workflow === shared.path ? undefined : session.workflow;
  return {
    policy,
    subagent: !!agent,
    target: shared.path ? { path: shared.path, shared: true } : { path: ownHandoffPath(context) },
    remarks: {
      always:
        workflow && `Bring the workflow file ${JSON.stringify(oneLine(workflow, 300))} up to date as well.`,
      emergency,
    },
  };
}

async function latestHandoff(context: AgentContext, shared: SharedHandoff): Promise<HandoffFile | undefined> {
  const { system, dir, snapshot } = context;
  const handoffFile = shared.handoffFile ?? (await readHandoffFile(system, ownHandoffPath(context)));
  const { crossing, seen } = snapshot.memory;
  if (!handoffFile || !crossing || handoffFile.modifiedAt >= crossing.at) return handoffFile;
  if (seen[handoffFile.path ?? ""] === digestOf(handoffFile.text)) return handoffFile;
  // New text that seems to predate the crossing: the file system's clock may be behind.
  return { ...handoffFile, modifiedAt: handoffFile.modifiedAt + (await clockLag(system, dir)) };
}
