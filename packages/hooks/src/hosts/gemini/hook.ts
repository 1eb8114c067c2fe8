import { isOurPrompt } from "@context-guardian/core/internal";
import type { HookHost, HostEvent, Outcome } from "../../pipeline/host.ts";
import { startSourceOf } from "../../pipeline/host.ts";
import { type HookAnswer, hookAnswer } from "../shared/command-hook/answer.ts";
import { addressOf, type Payload, parsePayload } from "../shared/command-hook/payload.ts";
import { lacksWriteTool } from "./headless.ts";
import { gemini } from "./host.ts";
import { awaitsSubagent, measure, resultOf } from "./measure.ts";
import { recordWatch } from "./record-watch.ts";
import { AGENT_TOOL, callOf } from "./tools.ts";

/**
 * Our context ends a tool's result, which the host cuts in the middle past so many bytes. Shell commands and MCP
 * tools have the lower cap. The last 32,000 always stay, and a reminder may follow the record.
 */
const RESULT = { cap: 65_536, lowerCap: 40_000, keptEnd: 32_000, reserve: 1800 };

export const geminiHook: HookHost<Payload, HookAnswer> = {
  ...gemini,
  parse(system, input) {
    const payload = parsePayload(gemini.name, input);
    const event = eventOf(payload);
    const room = event?.type === "step" ? roomAfterTool(payload) : undefined;
    return event && { address: addressOf(system, payload), event, payload, room };
  },
  measure,
  answer,
  cannotWrite: lacksWriteTool,
  recordWatch,
};

function roomAfterTool(payload: Payload): number {
  const cap = /^(?:run_shell_command$|mcp_)/.test(payload.tool_name ?? "") ? RESULT.lowerCap : RESULT.cap;
  const result = Buffer.byteLength(JSON.stringify(resultOf(payload).llmContent ?? ""));
  return Math.max(RESULT.keptEnd, cap - result) - RESULT.reserve;
}

/** No event follows a compression, and PreCompress fires before every request. `measure` finds it instead. */
function eventOf(payload: Payload): HostEvent | undefined {
  const { source, cwd, prompt = "", tool_name = "", tool_input, transcript_path = "" } = payload;
  switch (payload.hook_event_name) {
    case "SessionStart":
      return { type: "sessionStarted", source: startSourceOf(source), cwd };
    case "BeforeAgent":
      // What we answer to AfterAgent comes back as a prompt, and has said all that is due.
      return isOurPrompt(prompt) ? undefined : { type: "prompt", text: prompt, typed: true };
    case "AfterTool":
      // A subagent's tools come under the parent's id and transcript. The parent is measured when it answers.
      if (tool_name !== AGENT_TOOL && awaitsSubagent(transcript_path)) return undefined;
      // The host drops what is added to a failed call, so what is due waits for the next one.
      return resultOf(payload).error ? undefined : { type: "step", calls: [callOf(tool_name, tool_input)] };
    case "AfterAgent":
      return { type: "stopping", message: payload.prompt_response ?? "" };
    case "SessionEnd":
      return { type: "sessionEnded", reason: payload.reason };
    default:
      return undefined;
  }
}

function answer(outcome: Outcome, { hook_event_name: hookEventName }: Payload): HookAnswer {
  if (!outcome.freshContext) return hookAnswer(outcome, hookEventName);
  // The reason becomes the only prompt of the fresh context.
  return {
    decision: "deny",
    reason: outcome.freshContext,
    systemMessage: outcome.toUser,
    hookSpecificOutput: { hookEventName, clearContext: true },
  };
}
