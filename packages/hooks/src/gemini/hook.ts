import {
  CONTINUATION,
  INITIAL_SNAPSHOT,
  isOurPrompt,
  reportOf,
  type Words,
} from "@context-guardian/core/internal";
import { endOfSession, hookOf, observe } from "../confined/hook.ts";
import type { Payload } from "../confined/payload.ts";
import { unreportedCompaction } from "../confined/unreported.ts";
import { advance } from "../guard/advance.ts";
import { contextAnswer, heldTurn, together } from "../guard/answer.ts";
import type { Guarded } from "../guard/context.ts";
import type { Hook } from "../node/run-hook.ts";
import { awaitsSubagent, measure, resultOf } from "./measure.ts";
import { geminiDialect } from "./rows.ts";
import { AGENT_TOOL, callOf } from "./tools.ts";

const cold = () => import("../cold.ts");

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
function wasCompressed(guarded: Guarded): boolean {
  return !!unreportedCompaction(guarded, guarded.session.transcript, geminiDialect());
}

async function restoreIfCompressed(guarded: Guarded, room?: number): Promise<Words> {
  return wasCompressed(guarded) ? (await cold()).restoreOnce(guarded, room) : {};
}

/** Context from here is dropped after /clear, and costs a headless run its prompt on `--resume`. */
async function start(guarded: Guarded, payload: Payload) {
  // Without a process id, nothing links a cleared session to this one, and an offer is all that can be made.
  const source = payload.source === "clear" && !guarded.session.pid ? "startup" : payload.source;
  const { toUser } = await (await cold()).startSession(guarded, { ...payload, source });
  return contextAnswer("SessionStart", { toUser });
}

async function beforeAgent(guarded: Guarded, payload: Payload) {
  const { prompt = "" } = payload;
  // What AfterAgent answers comes back as a prompt, and has said all that is due.
  if (isOurPrompt(prompt)) return undefined;
  const isFirstPrompt = guarded.snapshot === INITIAL_SNAPSHOT;
  const restored = isFirstPrompt
    ? await (await cold()).afterGeminiClear(guarded)
    : await restoreIfCompressed(guarded);
  const observed = await observe(guarded, "prompt", payload, await measure(guarded, payload));
  return contextAnswer("BeforeAgent", together(restored, observed));
}

async function afterTool(guarded: Guarded, payload: Payload) {
  const { tool_name = "", tool_input } = payload;
  // A subagent's tools come under the parent's id and transcript. The parent is measured when it answers.
  if (tool_name !== AGENT_TOOL && awaitsSubagent(guarded)) return undefined;
  // The host drops what is added to a failed call, so what is due waits for the next one.
  if (resultOf(payload).error) return undefined;

  const restored = await restoreIfCompressed(guarded, ROOM_AFTER_TOOL);
  const { edits = [], command } = callOf(tool_name, tool_input);
  const writes = { attempted: edits, commands: command ? [command] : [] };
  const observed = await observe(guarded, "step", payload, await measure(guarded, payload), writes);
  return contextAnswer("AfterTool", together(restored, observed));
}

async function afterAgent(guarded: Guarded, payload: Payload) {
  // Nothing can be added here without continuing the turn, so a compression is left for the next prompt to find.
  const observed = wasCompressed(guarded)
    ? undefined
    : await observe(guarded, "stopping", payload, await measure(guarded, payload));
  const held = observed && heldTurn(observed);
  if (held) return held;

  const report = reportOf(payload.prompt_response ?? "")?.report;
  const ended = await advance(guarded, { type: "turnEnded", report });
  if (!ended.effects.some(({ type }) => type === "rotate"))
    return contextAnswer("AfterAgent", { toUser: together(observed, ended).toUser });

  const { toAgent, toUser } = await (await cold()).rotateInPlace(guarded);
  // The reason becomes the only prompt of the fresh context.
  return {
    decision: "deny",
    reason: `${CONTINUATION}\n\n${toAgent ?? ""}`,
    systemMessage: toUser,
    hookSpecificOutput: { hookEventName: "AfterAgent", clearContext: true },
  };
}
