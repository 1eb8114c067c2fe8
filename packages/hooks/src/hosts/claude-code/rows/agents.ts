import type { Activity } from "@context-guardian/core/internal";

// The ways in which the end of a background subagent shows.

const NOTIFICATION = /<(task|agent)-notification>[\s\S]*?(?:<\/\1-notification>|$)/g;
const HAS_ENDED = /^(?:completed|failed|killed|stopped|error)$/;

/** Versions of early 2026 name only the task, and later ones the call too. */
export function agentsEndedIn(text: string, at: number): Activity[] {
  return (text.match(NOTIFICATION) ?? []).flatMap((notification) => {
    const [start, end] = [notification.indexOf("<result>"), notification.lastIndexOf("</result>")];
    const report = start >= 0 && end > start ? notification.slice(start + "<result>".length, end) : undefined;
    const fields = report === undefined ? notification : notification.slice(0, start);
    const ids = fields.matchAll(/<(?:task-id|agent-id|tool-use-id)>([\w-]+)</g);
    return Array.from(ids, ([, id = ""]): Activity => ({ type: "agentEnded", at, id, report }));
  });
}

/** The agent may also fetch a task's result with TaskOutput, or stop it with TaskStop. No notification follows. */
export function agentEndedBy(record: Record<string, unknown>, at: number): Activity[] {
  const { task, task_id: stopped, message } = record;
  if (typeof stopped === "string" && message) return [{ type: "agentEnded", at, id: stopped }];
  const { task_id: id, task_type, status, output } = (task ?? {}) as Record<string, unknown>;
  const report = task_type !== "local_bash" && typeof output === "string" ? output : undefined;
  return typeof id === "string" && HAS_ENDED.test(`${status}`)
    ? [{ type: "agentEnded", at, id, report }]
    : [];
}

/** After a compaction, the host lists its background tasks. */
export function agentEndedByStatus({ taskId: id, status }: Record<string, unknown>, at: number): Activity[] {
  return typeof id === "string" && HAS_ENDED.test(`${status}`) ? [{ type: "agentEnded", at, id }] : [];
}
