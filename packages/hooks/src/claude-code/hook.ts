import { resumedBy } from "@context-guardian/core/internal";
import { type Advanced, advance } from "../guard/advance.ts";
import { contextAnswer, heldTurn, together } from "../guard/answer.ts";
import { isApproved } from "../guard/approval.ts";
import { type Guarded, openContext } from "../guard/context.ts";
import type { Answer, Hook } from "../node/run-hook.ts";
import { eventOf } from "./events.ts";
import { isUnreported, measure } from "./measure.ts";
import { addressOf, type Payload, parsePayload, usesOf } from "./payload.ts";
import { claudeMemRemark } from "./settings.ts";
import { callOf, writesOf } from "./tools.ts";

type Handler = (guarded: Guarded, payload: Payload) => Promise<Answer>;

/** What is not needed at every step is loaded when its event comes. */
const cold = () => import("../cold.ts");
const rare: Handler = async (guarded, payload) => (await cold()).claudeLifecycle(guarded, payload);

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
  const guarded = await openContext(system, addressOf(system, payload));
  return guarded.policy.enabled ? HANDLERS[payload.hook_event_name]?.(guarded, payload) : undefined;
};

async function observe(guarded: Guarded, payload: Payload): Promise<Advanced> {
  const { reading, stepId, tail, remember } = await measure(guarded, payload);
  await remember();
  const isMissed = payload.hook_event_name !== "Stop" && isUnreported(guarded, tail);
  const restored = isMissed ? await (await cold()).restoreOnce(guarded) : undefined;
  const advanced = await advance(guarded, eventOf(payload, reading, stepId), {
    // A denied write fires no PostToolUse, so only the transcript tells of it.
    writes: { ...writesOf(usesOf(payload)), failed: tail.failedWrites },
    emergencyRemark: () => claudeMemRemark(guarded.system),
  });
  return restored ? { ...advanced, ...together(restored, advanced) } : advanced;
}

async function remind(guarded: Guarded, payload: Payload) {
  return contextAnswer(payload.hook_event_name, await observe(guarded, payload));
}

async function prompt(guarded: Guarded, payload: Payload) {
  const resumed = resumedBy(payload.prompt ?? "");
  if (resumed) await (await cold()).takeOverIfKnown(guarded, resumed);
  return remind(guarded, payload);
}

async function stop(guarded: Guarded, payload: Payload) {
  const observed = await observe(guarded, payload);
  const held = heldTurn(observed);
  if (held) return held;
  const { toUser, snapshot } = observed;
  // A rotation's end of turn is reported by whoever rotates.
  if (snapshot.memory.skill && !snapshot.memory.toldToEnd) {
    await (await cold()).recordSkillCosts(guarded, await advance(guarded, { type: "turnEnded" }));
  }
  return toUser ? { systemMessage: toUser } : undefined;
}

async function beforeTool(guarded: Guarded, payload: Payload) {
  if (!(await approves(guarded, payload))) return rare(guarded, payload);
  const permissionDecisionReason = "context-guardian's own file for this context";
  return {
    hookSpecificOutput: {
      hookEventName: "PreToolUse",
      permissionDecision: "allow",
      permissionDecisionReason,
    },
  };
}

async function permit(guarded: Guarded, payload: Payload) {
  if (!(await approves(guarded, payload))) return undefined;
  return { hookSpecificOutput: { hookEventName: "PermissionRequest", decision: { behavior: "allow" } } };
}

async function approves(guarded: Guarded, { tool_name = "", tool_input }: Payload): Promise<boolean> {
  const { edits: [edited] = [], reads: [read] = [] } = callOf(tool_name, tool_input);
  if (edited) return isApproved(guarded, "write", edited);
  return !!read && isApproved(guarded, "read", read);
}
