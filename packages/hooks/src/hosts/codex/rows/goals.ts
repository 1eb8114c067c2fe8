import type { Activity } from "@context-guardian/core/internal";
import { goalMet } from "../../../pipeline/transcript/dialogs.ts";
import { parseRow } from "../../../pipeline/transcript/lines.ts";
import { type Row, textOf } from "./shapes.ts";

const USER_ACTION = '<codex_internal_context source="user_goal">';
const CONTINUATION =
  /^<(?:codex_internal_context source="goal"|goal_context)>[\s\S]*?<(\w*objective)>\n([\s\S]*?)\n<\/\1>/;
const ESCAPES: Record<string, string> = { "&lt;": "<", "&gt;": ">", "&amp;": "&" };

/**
 * Reads what /goal does. Older versions, such as 0.140, record only the prompt that restates the goal at each
 * turn, and nothing when it is cleared. There a goal stands until an interrupt pauses it or the agent completes it.
 */
export function goalReader(): (row: Row, at: number) => Activity[] {
  let restated: string | undefined;
  let hasEvents = false;
  /** The agent can set a goal too, which shows in the same rows. This is its call's arguments. */
  let created = "";
  const isAgents = (goal: string) => created.includes(JSON.stringify(goal).slice(1, -1));
  return ({ type, payload = {} }, at) => {
    if (payload?.name === "create_goal" || `${payload?.input}`.includes("tools.create_goal("))
      created = `${payload.arguments ?? payload.input}`;
    if (payload?.type === "thread_goal_updated") {
      hasEvents = true;
      const { objective, status, createdAt = at } = (payload.goal ?? {}) as Record<string, unknown>;
      if (typeof objective !== "string" || isAgents(objective)) return [];
      return status === "complete"
        ? goalMet(objective, at, `${createdAt} ${objective}`)
        : [{ type: "goal", at, text: objective }];
    }
    const isCompleted = payload?.name === "update_goal" && /"complete"/.test(`${payload.arguments}`);
    if (restated && !hasEvents && (isCompleted || payload?.type === "turn_aborted")) {
      const goal = restated;
      restated = undefined;
      return isCompleted ? goalMet(goal, at) : [{ type: "goal", at, text: null }];
    }
    if (type !== "response_item" || payload?.role !== "user") return [];

    const text = textOf(payload.content);
    if (text.startsWith(USER_ACTION)) {
      if (/^User cleared the goal/m.test(text)) return [{ type: "goal", at, text: null }];
      const goal = parseRow(/^User set the goal: (".*")$/m.exec(text)?.[1] ?? "");
      return typeof goal === "string" ? [{ type: "goal", at, text: goal }] : [];
    }
    const goal = CONTINUATION.exec(text)?.[2]?.replace(/&(?:lt|gt|amp);/g, (code) => ESCAPES[code] ?? code);
    if (!goal || goal === restated || isAgents(goal)) return [];
    restated = goal;
    return [{ type: "goal", at, text: goal }];
  };
}
