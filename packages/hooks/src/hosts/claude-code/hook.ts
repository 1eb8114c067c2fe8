import { resumedBy } from "@context-guardian/core/internal";
import { contextAnswer, heldTurn, mergeMessages } from "../../command-hook/answer.ts";
import { isApproved } from "../../handoff/approval.ts";
import { type EventResult, sendEvent } from "../../pipeline/send-event.ts";
import type { Answer, Hook } from "../../runtime/node/run-hook.ts";
import { type AgentContext, openContext } from "../../sessions/context.ts";
import { eventOf } from "./events.ts";
import { isUnreported, measure } from "./measure.ts";
import { addressOf, type Payload, parsePayload, usesOf } from "./payload.ts";
import { claudeMemRemark } from "./settings.ts";
import { callOf, writesOf } from "./tools.ts";

type Handler = (context: AgentContext, payload: Payload) => Promise<Answer>;

/** What is not needed at every step is loaded when its event comes. */
const cold = () => import("../../cold.ts");
const rare: Handler = async (context, payload) => (await cold()).claudeLifecycle(context, payload);

const HANDLERS: Record<string, Handler> = {
  PostToolBatch: remind,
  PostToolUse: remind,
  PostToolUseFailure: remind,
  UserPromptSubmit: prompt,
  Stop: stop,
  PreToolUse: beforeTool,
  PermissionRequest: permit,
  UserPromptExpansion: rare,
  SessionStart: rare,
  PreCompact: rare,
  SessionEnd: rare,
  SubagentStart: rare,
  SubagentStop: rare,
};

/** Claude Code's command hook. An event that is not listed gets no answer. */
export const claudeHook: Hook = async (system, value) => {
  const payload = parsePayload(value);
  if (!Object.hasOwn(HANDLERS, payload.hook_event_name)) return undefined;
  const context = await openContext(system, addressOf(system, payload));
  return context.policy.enabled ? HANDLERS[payload.hook_event_name]?.(context, payload) : undefined;
};

async function observe(context: AgentContext, payload: Payload): Promise<EventResult> {
  const { reading, stepId, tail, remember } = await measure(context, payload);
  await remember();
  const isMissed = payload.hook_event_name !== "Stop" && isUnreported(context, tail);
  const restored = isMissed ? await (await cold()).restoreOnce(context) : undefined;
  const result = await sendEvent(context, eventOf(payload, reading, stepId), {
    // A denied write fires no PostToolUse, so only the transcript tells of it.
    writes: { ...writesOf(usesOf(payload)), failed: tail.failedWrites },
    emergencyRemark: () => claudeMemRemark(context.system),
  });
  return restored ? { ...result, ...mergeMessages(restored, result) } : result;
}

async function remind(context: AgentContext, payload: Payload) {
  return contextAnswer(payload.hook_event_name, await observe(context, payload));
}

async function prompt(context: AgentContext, payload: Payload) {
  const resumed = resumedBy(payload.prompt ?? "");
  if (resumed) await (await cold()).takeOverIfKnown(context, resumed);
  return remind(context, payload);
}

async function stop(context: AgentContext, payload: Payload) {
  const observed = await observe(context, payload);
  const held = heldTurn(observed);
  if (held) return held;
  const { toUser, snapshot } = observed;
  // A rotation's end of turn is reported by whoever rotates.
  if (snapshot.memory.skill && !snapshot.memory.toldToEnd) {
    await (await cold()).recordSkillCosts(context, await sendEvent(context, { type: "turnEnded" }));
  }
  return toUser ? { systemMessage: toUser } : undefined;
}

async function beforeTool(context: AgentContext, payload: Payload) {
  if (!(await approves(context, payload))) return rare(context, payload);
  const permissionDecisionReason = "context-guardian's own file for this context";
  return {
    hookSpecificOutput: {
      hookEventName: "PreToolUse",
      permissionDecision: "allow",
      permissionDecisionReason,
    },
  };
}

async function permit(context: AgentContext, payload: Payload) {
  if (!(await approves(context, payload))) return undefined;
  return { hookSpecificOutput: { hookEventName: "PermissionRequest", decision: { behavior: "allow" } } };
}

async function approves(context: AgentContext, { tool_name = "", tool_input }: Payload): Promise<boolean> {
  const { edits: [edited] = [], reads: [read] = [] } = callOf(tool_name, tool_input);
  if (edited) return isApproved(context, "write", edited);
  return !!read && isApproved(context, "read", read);
}
