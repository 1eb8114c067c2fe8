import type { Options, SDKMessage } from "@anthropic-ai/claude-agent-sdk";
import type { Activity } from "@context-guardian/core/internal";
import { fromAssistant } from "../../hosts/claude-code/rows/assistant.ts";
import type { Row } from "../../hosts/claude-code/rows/shapes.ts";
import { fromUser } from "../../hosts/claude-code/rows/user.ts";
import { TOOL_PREFIX } from "./tools.ts";

/** What a query's options do to a conversation that it continues. */
export function activitiesAtStart({ resumeSessionAt }: Options): Activity[] {
  const at = Date.now();
  const rewind: Activity[] = resumeSessionAt ? [{ type: "rewind", at, after: resumeSessionAt }] : [];
  return [{ type: "restarted", at }, ...rewind];
}

/** What a message of the main conversation adds to the journal. The SDK's messages are rows of a transcript. */
export function activitiesIn(message: SDKMessage): Activity[] {
  const at = Date.now();
  if (message.type === "system" && message.subtype === "task_notification") {
    return [{ type: "agentEnded", at, id: message.tool_use_id ?? message.task_id, report: message.summary }];
  }
  if ((message.type !== "assistant" && message.type !== "user") || message.parent_tool_use_id) return [];
  const activities =
    message.type === "assistant"
      ? fromAssistant(message, at)
      : fromUser({ ...message, toolUseResult: message.tool_use_result } as Row, at);
  // `resumeSessionAt` can name any message, so each leaves a mark to rewind to.
  const mark: Activity[] = message.uuid ? [{ type: "turn", at, id: message.uuid }] : [];
  return [...activities.filter(isWanted), ...mark];
}

function isWanted(activity: Activity): boolean {
  // Typed prompts come from the UserPromptSubmit hook, since the SDK repeats them only on request.
  if (activity.type === "prompt") return !!activity.dialog;
  if (activity.type === "call") return !activity.call.tool.startsWith(TOOL_PREFIX);
  return activity.type !== "message" && activity.type !== "goal" && activity.type !== "unreadable";
}
