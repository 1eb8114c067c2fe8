import {
  continuationPrompt,
  INITIAL_SNAPSHOT,
  isOurPrompt,
  type Messages,
  reportOf,
} from "@context-guardian/core/internal";
import { contextAnswer, heldTurn, mergeMessages } from "../../command-hook/answer.ts";
import { endOfSession, hookOf, observe } from "../../command-hook/hook.ts";
import type { Payload } from "../../command-hook/payload.ts";
import { sendEvent } from "../../pipeline/send-event.ts";
import type { Hook } from "../../runtime/node/run-hook.ts";
import type { AgentContext } from "../../sessions/context.ts";
import { unreportedCompaction } from "../../transcript/compaction.ts";
import { awaitsSubagent, measure, resultOf } from "./measure.ts";
import { geminiFormat } from "./rows.ts";
import { AGENT_TOOL, callOf } from "./tools.ts";

const cold = () => import("../../cold.ts");

/** Of a long tool result, with our context at its end, the last 32,000 characters stay. Escaping takes some. */
const ROOM_AFTER_TOOL = 28_000;

export const geminiHook: Hook = hookOf("gemini", {
  SessionStart: start,
  BeforeAgent: beforeAgent,
  AfterTool: afterTool,
  AfterAgent: afterAgent,
  SessionEnd: endOfSession,
});

/** No event follows a compression, and PreCompress fires before every request. Only the transcript tells. */
function wasCompressed(context: AgentContext): boolean {
  return !!unreportedCompaction(context, context.session.transcript, geminiFormat());
}

async function restoreIfCompressed(context: AgentContext, room?: number): Promise<Messages> {
  return wasCompressed(context) ? (await cold()).restoreOnce(context, room) : {};
}

/** Context from here is dropped after /clear, and costs a headless run its prompt on `--resume`. */
async function start(context: AgentContext, payload: Payload) {
  // Without a process id, nothing links a cleared session to this one, and an offer is all that can be made.
  const source = payload.source === "clear" && !context.session.pid ? "startup" : payload.source;
  const { toUser } = await (await cold()).startSession(context, { ...payload, source });
  return contextAnswer("SessionStart", { toUser });
}

async function beforeAgent(context: AgentContext, payload: Payload) {
  const { prompt = "" } = payload;
  // What AfterAgent answers comes back as a prompt, and has said all that is due.
  if (isOurPrompt(prompt)) return undefined;
  const isFirstPrompt = context.snapshot === INITIAL_SNAPSHOT;
  const restored = isFirstPrompt
    ? await (await cold()).afterGeminiClear(context)
    : await restoreIfCompressed(context);
  const observed = await observe(context, "prompt", payload, await measure(context, payload));
  return contextAnswer("BeforeAgent", mergeMessages(restored, observed));
}

async function afterTool(context: AgentContext, payload: Payload) {
  const { tool_name = "", tool_input } = payload;
  // A subagent's tools come under the parent's id and transcript. The parent is measured when it answers.
  if (tool_name !== AGENT_TOOL && awaitsSubagent(context)) return undefined;
  // The host drops what is added to a failed call, so what is due waits for the next one.
  if (resultOf(payload).error) return undefined;

  const restored = await restoreIfCompressed(context, ROOM_AFTER_TOOL);
  const { edits = [], command } = callOf(tool_name, tool_input);
  const writes = { attempted: edits, commands: command ? [command] : [] };
  const observed = await observe(context, "step", payload, await measure(context, payload), writes);
  return contextAnswer("AfterTool", mergeMessages(restored, observed));
}

async function afterAgent(context: AgentContext, payload: Payload) {
  // Nothing can be added here without continuing the turn, so a compression is left for the next prompt to find.
  const observed = wasCompressed(context)
    ? undefined
    : await observe(context, "stopping", payload, await measure(context, payload));
  const held = observed && heldTurn(observed);
  if (held) return held;

  const report = reportOf(payload.prompt_response ?? "")?.report;
  const ended = await sendEvent(context, { type: "turnEnded", report });
  if (!ended.effects.some(({ type }) => type === "rotate"))
    return contextAnswer("AfterAgent", { toUser: mergeMessages(observed, ended).toUser });

  const { toAgent, toUser } = await (await cold()).rotateInPlace(context);
  // The reason becomes the only prompt of the fresh context.
  return {
    decision: "deny",
    reason: continuationPrompt(toAgent),
    systemMessage: toUser,
    hookSpecificOutput: { hookEventName: "AfterAgent", clearContext: true },
  };
}
