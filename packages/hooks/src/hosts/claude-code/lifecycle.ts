import { type Messages, STATUS_RULE, SUMMARY_ADVICE, TAG } from "@context-guardian/core/internal";
import { recordAgentCost } from "../../budget/costs.ts";
import { contextAnswer } from "../../command-hook/answer.ts";
import { takeCheckpoint } from "../../journal/checkpoint.ts";
import { continueFromSession } from "../../pipeline/carry-over.ts";
import { offerInNewSession } from "../../pipeline/offer.ts";
import { recordFor, reset } from "../../pipeline/restore.ts";
import { checkForNewHandoff, sendEvent } from "../../pipeline/send-event.ts";
import { endSession } from "../../pipeline/session-end.ts";
import type { Answer } from "../../runtime/node/run-hook.ts";
import { cleanUp } from "../../sessions/clean-up.ts";
import { type AgentContext, isStartedByRun, loadContext } from "../../sessions/context.ts";
import { findPreviousSession } from "../../sessions/list.ts";
import { sessionFile, updateSession } from "../../sessions/session.ts";
import { inheritIfForked } from "./fork.ts";
import { beforeTool, expandSkill } from "./launches.ts";
import { forgetHostLimits } from "./limit.ts";
import { measure } from "./measure.ts";
import type { Payload } from "./payload.ts";
import { isCompactionSwitchedOff } from "./settings.ts";

const CONTINUATION_AGENT = "context-guardian:continuation";

/** The events that come once in a while. */
export async function claudeLifecycle(context: AgentContext, payload: Payload): Promise<Answer> {
  const event = payload.hook_event_name;
  await inheritIfForked(context).catch(context.system.log);
  switch (event) {
    case "SessionStart":
      return contextAnswer(
        event,
        payload.source === "compact" ? await reset(context, "compaction") : await start(context, payload),
      );
    case "PreToolUse":
      return contextAnswer(event, await beforeTool(context, payload));
    case "UserPromptExpansion":
      return contextAnswer(event, await expandSkill(context, payload));
    case "SubagentStart":
      return payload.agent_type === CONTINUATION_AGENT
        ? contextAnswer(event, await handToSubagent(context))
        : undefined;
    case "PreCompact":
      await beforeCompaction(context, payload);
      // Plain text goes to the summariser.
      return SUMMARY_ADVICE;
    // These take no answer. One to SubagentStop would replace the subagent's report.
    case "SessionEnd":
      return void (await endSession(context, payload.reason));
    case "SubagentStop":
      return void (await recordAgentCost(context, payload.agent_type, payload.last_assistant_message));
    default:
      return undefined;
  }
}

async function beforeCompaction(context: AgentContext, payload: Payload): Promise<void> {
  // The transcript's last rows reach the disk up to 100 ms late.
  await context.system.sleep(120);
  const { reading, learn } = await measure(context, payload);
  await sendEvent(context, { type: "look", at: Date.now(), reading: { ...reading, added: 0 } });
  if (payload.trigger === "auto" && reading.used !== null) await learn(context.snapshot.memory.tokens);
  await takeCheckpoint(context);
}

async function start(context: AgentContext, payload: Payload): Promise<Messages> {
  const { system, session } = context;
  const neverCompacts = await isCompactionSwitchedOff(system);
  const model = payload.model ?? session.model;
  // A resumed session may run with other flags this time, or without the mod.
  const isResumed = payload.source === "resume";
  const processStart = session.pid ? system.processes?.startOf(session.pid) : undefined;
  await updateSession(system, session, {
    ended: undefined,
    resumed: undefined,
    model,
    neverCompacts,
    processStart,
    ...(isResumed && { statusline: undefined }),
    ...(payload.source === "fork" && { forkedAt: Date.now() }),
  });
  if (isResumed) await forgetHostLimits(context);

  const words = await wayBackIn(context, payload.source);
  await cleanUp(system, session.id).catch(system.log);
  return words;
}

async function wayBackIn(context: AgentContext, source: string | undefined): Promise<Messages> {
  const { system, session } = context;
  if (isStartedByRun(system, session)) {
    const sessionOfRun = system.env.CONTEXT_GUARDIAN_CONTINUES;
    const previous =
      sessionOfRun && source === "startup" ? await sessionFile(system, sessionOfRun).read() : undefined;
    if (previous) return continueFromSession(await loadContext(system, previous), context, "rotation");
    // Said here, so that the task reaches the model, and the checkpoint, as the user wrote it.
    return source === "startup" ? { toAgent: `${TAG} This task runs unattended. ${STATUS_RULE}` } : {};
  }
  if (source === "clear") {
    const previous = await findPreviousSession(system, session);
    const isRotation = previous?.id === system.env.CONTEXT_GUARDIAN_ROTATING;
    if (previous)
      return continueFromSession(
        await loadContext(system, previous),
        context,
        isRotation ? "rotation" : "clear",
      );
  }
  return source === "startup" || source === "clear" ? offerInNewSession(context) : {};
}

async function handToSubagent(subagent: AgentContext): Promise<Messages> {
  const parent = await loadContext(subagent.system, subagent.session);
  await checkForNewHandoff(parent);
  return { toAgent: await recordFor(subagent, parent) };
}
