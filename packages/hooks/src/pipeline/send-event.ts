import {
  type Dispatched,
  digestOf,
  dispatch,
  type GuardianEvent,
  type HandoffFile,
  handoffDueSince,
  handoffInReply,
  isDue,
  type MessageOptions,
  type Messages,
  messagesFor,
  oneLine,
  type Policy,
  savedDigestOf,
} from "@context-guardian/core/internal";
import type { System } from "../runtime/system.ts";
import type { AgentContext } from "../state/context.ts";
import {
  isUnableToWrite,
  rememberRefusal,
  type WriteCheck,
  wasWriteRefused,
} from "../state/handoff/cannot-write.ts";
import { clockLag, readHandoffFile } from "../state/handoff/file.ts";
import { ownHandoffPath } from "../state/handoff/paths.ts";
import { makeHandoffFolder } from "../state/handoff/project-folder.ts";
import { type SharedHandoff, type Writes, watchSharedFile } from "../state/handoff/shared-file.ts";
import { recoverSnapshot } from "../state/open-context.ts";
import { readSession } from "../state/session.ts";

export type EventResult = Dispatched & Messages;

export interface EventOptions {
  writes?: Writes;
  /** What the agent has just said, last first. */
  replies?: string[];
  inPlanMode?: boolean;
  cannotWrite?: WriteCheck;
  /** Carries out the `checkpoint` effect, which only a step, a prompt or an end of turn can have. */
  updateJournal?(context: AgentContext): Promise<unknown>;
  /** A sentence for the emergency message, worked out only if that is sent. */
  emergencyRemark?(system: System): Promise<string | undefined>;
}

/** One event through the guardian: look at the handoff files, step the machine, put the effects into words. */
export async function sendEvent(
  context: AgentContext,
  event: GuardianEvent,
  { writes, replies = [], inPlanMode, cannotWrite, updateJournal, emergencyRemark }: EventOptions = {},
): Promise<EventResult> {
  const { system, store, session, key } = context;
  // An agent that cannot write a file is asked once for each level, not at every step.
  const isAskedOnce = isDue(context.snapshot.state) && (await isUnableToWrite(context, cannotWrite));
  const policy: Policy = isAskedOnce ? { ...context.policy, reminders: "once" } : context.policy;
  const observes = policy.enabled && "at" in event && event.type !== "reset";
  const shared: SharedHandoff = observes ? await watchSharedFile(context, writes) : {};
  const handoff = observes ? orInReply(context, await latestHandoff(context, shared), replies) : undefined;

  const result = await dispatch(
    store,
    key,
    handoff ? ({ ...event, handoff } as GuardianEvent) : event,
    policy,
    {
      open: (stored) => recoverSnapshot(context, stored),
      skipsSmallWrites: system.skipsSmallWrites,
    },
  );
  context.snapshot = result.snapshot;
  const asks = event.type === "requested" || (isDue(result.snapshot.state) && result.effects.length > 0);
  // Noted only with a request, so that the agent hears once what to do instead.
  if (asks && (await wasWriteRefused(context, writes))) await rememberRefusal(context);

  if (result.updatesJournal) {
    // A failed checkpoint must not cost the reminder.
    await updateJournal?.(context).catch(system.log);
    Object.assign(session, await readSession(system, session.id));
  }
  // The checkpoint may have just found that the agent has no tool to write with.
  const inReply = asks && (await isUnableToWrite(context, cannotWrite));
  if (asks && !inReply && !shared.path) await makeHandoffFolder(system, session).catch(system.log);
  if (!result.effects.length && result.before.state === result.snapshot.state) return result;

  const emergency = result.snapshot.state === "emergency" ? await emergencyRemark?.(system) : undefined;
  const options = messageOptionsOf(context, shared, emergency);
  const target = inReply ? { reply: true as const } : { ...options.target, inPlanMode };
  return { ...result, ...messagesFor(result, { ...options, target }) };
}

/** Records a handoff that has been written since the last step. It asks for nothing. */
export async function checkForNewHandoff(context: AgentContext, at: number = Date.now()): Promise<void> {
  await sendEvent(context, { type: "look", at });
}

/** Asks the machine whether the compaction that the host proposes should go without a summary. */
export async function decidesToSkipSummary(
  context: AgentContext,
  hasInstructions: boolean,
): Promise<boolean> {
  return (await sendEvent(context, { type: "compacting", hasInstructions })).leaves === "instant";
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

/** While a handoff is due and its file has not been written, one in the agent's reply counts. */
function orInReply(
  { snapshot }: AgentContext,
  file: HandoffFile | undefined,
  replies: string[],
): HandoffFile | undefined {
  const isNew = (text: string, path = "") => savedDigestOf(snapshot, path) !== digestOf(text);
  if (!handoffDueSince(snapshot) || (file && isNew(file.text, file.path) && !file.flaw)) return file;
  const text = replies.map(handoffInReply).find(Boolean);
  return text && isNew(text) ? { text, modifiedAt: Date.now() } : file;
}

async function latestHandoff(context: AgentContext, shared: SharedHandoff): Promise<HandoffFile | undefined> {
  const { system, snapshot } = context;
  const handoffFile = shared.handoffFile ?? (await readHandoffFile(system, ownHandoffPath(context)));
  const dueSince = handoffDueSince(snapshot);
  if (!handoffFile || !dueSince || handoffFile.modifiedAt >= dueSince) return handoffFile;
  if (savedDigestOf(snapshot, handoffFile.path ?? "") === digestOf(handoffFile.text)) return handoffFile;
  // New text that seems to predate the crossing: the file system's clock may be behind.
  return { ...handoffFile, modifiedAt: handoffFile.modifiedAt + (await clockLag(context)) };
}
