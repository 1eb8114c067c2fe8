import { isOurPrompt } from "@context-guardian/core/internal";
import * as z from "zod/mini";
import type { HostEvent, SkillEvent, TurnEvent } from "../../pipeline/host.ts";
import { startSourceOf } from "../../pipeline/host.ts";
import { type Payload, usesOf } from "./payload.ts";
import { authorsIn, OUR_PREFIX } from "./prompts.ts";
import { callOf } from "./tools.ts";

const CONTINUATION_AGENT = `${OUR_PREFIX}continuation`;

/** What a hook's payload means. Undefined for an event that we do not answer. */
export function eventOf(payload: Payload): HostEvent | undefined {
  const { source, model, tool_name = "", tool_input, command_name, agent_type } = payload;
  switch (payload.hook_event_name) {
    case "SessionStart":
      if (source === "compact") return { type: "compacted" };
      return { type: "sessionStarted", source: startSourceOf(source), model };
    case "SessionEnd":
      return { type: "sessionEnded", reason: payload.reason };
    case "PreCompact": {
      const [automatic, hasInstructions] = [payload.trigger === "auto", !!payload.custom_instructions];
      return payload.last_row
        ? { type: "compactionProposed", automatic, hasInstructions }
        : { type: "compacting", automatic };
    }
    // Only our mod sends this.
    case "RecordLost":
      return { type: "recordLost" };
    case "PreToolUse":
      return (
        (tool_name === "Skill" && skillCallOf(tool_input, payload.tool_use_id)) || {
          type: "toolStarting",
          call: callOf(tool_name, tool_input),
        }
      );
    case "PermissionRequest":
      return { type: "permissionNeeded", call: callOf(tool_name, tool_input) };
    case "UserPromptExpansion":
      return command_name ? skillEvent(command_name, payload.command_args, true) : undefined;
    case "SubagentStart":
      return agent_type === CONTINUATION_AGENT ? { type: "continuationStarted" } : undefined;
    case "SubagentStop":
      return { type: "subagentEnded", agentType: agent_type, report: payload.last_assistant_message };
    default:
      return turnEventOf(payload);
  }
}

export function turnEventOf(payload: Payload): TurnEvent | undefined {
  const event = plainTurnEventOf(payload);
  return event && { ...event, inPlanMode: payload.permission_mode === "plan" };
}

function plainTurnEventOf(payload: Payload): TurnEvent | undefined {
  const { prompt = "", last_assistant_message: message = "" } = payload;
  switch (payload.hook_event_name) {
    case "PostToolBatch":
    case "PostToolUse":
    case "PostToolUseFailure":
      return { type: "step", calls: usesOf(payload).map((use) => callOf(use.tool_name, use.tool_input)) };
    case "UserPromptSubmit":
      return {
        type: "prompt",
        text: prompt,
        typed: !isOurPrompt(prompt) && !!authorsIn(prompt, "submitted").typed,
      };
    case "Stop":
      return { type: "stopping", message };
    default:
      return undefined;
  }
}

function skillCallOf(input: unknown, callId: string | undefined): SkillEvent | undefined {
  const call = z.object({ skill: z.string(), args: z.optional(z.string()) }).safeParse(input).data;
  return call && { ...skillEvent(call.skill.replace(/^\//, ""), call.args, false), callId };
}

function skillEvent(fullName: string, args: string | undefined, byUser: boolean): SkillEvent {
  const ours = fullName.startsWith(OUR_PREFIX);
  const name = ours ? fullName.slice(OUR_PREFIX.length) : fullName;
  return { type: "skillStarting", name, args: args ?? "", ours, byUser };
}
