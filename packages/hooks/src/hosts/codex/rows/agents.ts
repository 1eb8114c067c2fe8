import type { Activity } from "@context-guardian/core/internal";
import { type Item, type ResponseItem, textOf } from "./shapes.ts";

/** A subagent's start or end. Its report names it by its path, such as /root/prices. */
export function fromAgentActivity(
  { type, kind, agent_thread_id: id, agent_path }: Item,
  at: number,
): Activity[] {
  if (type !== "SubAgentActivity" || typeof id !== "string") return [];
  if (kind === "completed" || kind === "interrupted") return [{ type: "agentEnded", at, id }];
  if (kind !== "started") return [];
  const path = textOf(agent_path);
  return [
    {
      type: "call",
      at,
      id,
      tokens: 0,
      call: { tool: "spawn_agent", agent: { type: "subagent", description: path } },
    },
    { type: "result", at, id, tokens: 0, background: true, taskId: path },
  ];
}

/** A subagent's report, or the task that it was given. A task may be encrypted, and then it has no text. */
export function fromAgentMessage({ id, author = "", content }: ResponseItem, at: number): Activity[] {
  const [, kind, text] = /^Message Type: (\w+)\n[\s\S]*?^Payload:\n([\s\S]+)/m.exec(textOf(content)) ?? [];
  if (!text) return [];
  if (kind === "FINAL_ANSWER") return [{ type: "agentEnded", at, id: author, report: text }];
  return kind === "NEW_TASK" && author === "/root" ? [{ type: "prompt", at, id, text }] : [];
}
