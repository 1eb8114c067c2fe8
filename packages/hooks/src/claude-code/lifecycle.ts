import { STATUS_RULE, SUMMARY_ADVICE, TAG, type Words } from "@context-guardian/core/internal";
import { takeCheckpoint } from "../chores/checkpoint.ts";
import { cleanUp } from "../chores/clean-up.ts";
import { recordAgentCost } from "../chores/costs.ts";
import { endSession } from "../chores/ending.ts";
import { offerInNewSession } from "../chores/offer.ts";
import { recordFor, reset } from "../chores/restore.ts";
import { predecessorOf } from "../chores/sessions.ts";
import { succeed } from "../chores/succession.ts";
import { advance, lookForSave } from "../guard/advance.ts";
import { contextAnswer } from "../guard/answer.ts";
import { contextOf, type Guarded, isRelayed } from "../guard/context.ts";
import type { Answer } from "../node/run-hook.ts";
import { amendSession, sessionFile } from "../state/session.ts";
import { inheritIfForked } from "./fork.ts";
import { beforeTool, expandSkill } from "./launches.ts";
import { forgetHostLimits } from "./limit.ts";
import { measure } from "./measure.ts";
import type { Payload } from "./payload.ts";
import { isCompactionSwitchedOff } from "./settings.ts";

const CONTINUATION_AGENT = "context-guardian:continuation";

/** The events that come once in a while. */
export async function claudeLifecycle(guarded: Guarded, payload: Payload): Promise<Answer> {
  const event = payload.hook_event_name;
  await inheritIfForked(guarded).catch(guarded.system.log);
  switch (event) {
    case "SessionStart":
      return contextAnswer(
        event,
        payload.source === "compact" ? await reset(guarded, "compaction") : await start(guarded, payload),
      );
    case "PreToolUse":
      return contextAnswer(event, await beforeTool(guarded, payload));
    case "UserPromptExpansion":
      return contextAnswer(event, await expandSkill(guarded, payload));
    case "SubagentStart":
      return payload.agent_type === CONTINUATION_AGENT
        ? contextAnswer(event, await handToSubagent(guarded))
        : undefined;
    case "PreCompact":
      await beforeCompaction(guarded, payload);
      // Plain text goes to the summariser.
      return SUMMARY_ADVICE;
    // These take no answer. One to SubagentStop would replace the subagent's report.
    case "SessionEnd":
      return void (await endSession(guarded, payload.reason));
    case "SubagentStop":
      return void (await recordAgentCost(guarded, payload.agent_type, payload.last_assistant_message));
    default:
      return undefined;
  }
}

async function beforeCompaction(guarded: Guarded, payload: Payload): Promise<void> {
  // The transcript's last rows reach the disk up to 100 ms late.
  await guarded.system.sleep(120);
  const { reading, learn } = await measure(guarded, payload);
  await advance(guarded, { type: "look", at: Date.now(), reading: { ...reading, added: 0 } });
  if (payload.trigger === "auto" && reading.used !== null) await learn(guarded.snapshot.memory.tokens);
  await takeCheckpoint(guarded);
}

async function start(guarded: Guarded, payload: Payload): Promise<Words> {
  const { system, session } = guarded;
  const neverCompacts = await isCompactionSwitchedOff(system);
  const model = payload.model ?? session.model;
  // A resumed session may run with other flags this time, or without the mod.
  const isResumed = payload.source === "resume";
  const processStart = session.pid ? system.processes?.startOf(session.pid) : undefined;
  await amendSession(system, session, {
    ended: undefined,
    resumed: undefined,
    model,
    neverCompacts,
    processStart,
    ...(isResumed && { statusline: undefined }),
    ...(payload.source === "fork" && { forkedAt: Date.now() }),
  });
  if (isResumed) await forgetHostLimits(guarded);

  const words = await wayBackIn(guarded, payload.source);
  await cleanUp(system, session.id).catch(system.log);
  return words;
}

async function wayBackIn(guarded: Guarded, source: string | undefined): Promise<Words> {
  const { system, session } = guarded;
  if (isRelayed(system, session)) {
    const relayed = system.env.CONTEXT_GUARDIAN_CONTINUES;
    const previous = relayed && source === "startup" ? await sessionFile(system, relayed).read() : undefined;
    if (previous) return succeed(await contextOf(system, previous), guarded, "rotation");
    // Said here, so that the task reaches the model, and the checkpoint, as the user wrote it.
    return source === "startup" ? { toAgent: `${TAG} This task runs unattended. ${STATUS_RULE}` } : {};
  }
  if (source === "clear") {
    const previous = await predecessorOf(system, session);
    const isRotation = previous?.id === system.env.CONTEXT_GUARDIAN_ROTATING;
    if (previous)
      return succeed(await contextOf(system, previous), guarded, isRotation ? "rotation" : "clear");
  }
  return source === "startup" || source === "clear" ? offerInNewSession(guarded) : {};
}

async function handToSubagent(subagent: Guarded): Promise<Words> {
  const parent = await contextOf(subagent.system, subagent.session);
  await lookForSave(parent);
  return { toAgent: await recordFor(subagent, parent) };
}
