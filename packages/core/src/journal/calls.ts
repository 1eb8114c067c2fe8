import type { Activity, Call } from "./activity.ts";
import type { JournalHead, OpenCall } from "./head.ts";
import { cutInMiddle, MAX_TEXT } from "./limits.ts";
import { workflowKind } from "./workflow-kind.ts";

/** Calls that await their result and subagents that run in the background, together. */
const MAX_OPEN_CALLS = 200;
const MAX_ERROR = 1000;
const RECENT_COUNTS = 11;

/**
 * Updates the parts of a head that the journal does not hold, in place: a transcript may bring millions
 * of activities. Returns the call that the activity ends, if it ends one.
 */
export function trackCalls(head: JournalHead, activity: Activity): OpenCall | undefined {
  const { open, counts } = head;
  switch (activity.type) {
    case "apiError":
      head.apiError = cutInMiddle(activity.text, MAX_ERROR);
      return;
    case "prompt":
      head.apiError = undefined;
      return;
    case "response":
      head.apiError = undefined;
      if (activity.cost) head.cost = (head.cost ?? 0) + activity.cost;
      if (activity.used && counts.at(-1)?.id !== activity.id)
        head.counts = [...counts.slice(1 - RECENT_COUNTS), { id: activity.id, used: activity.used }];
      return;
    case "call":
      return void openCall(head, activity);
    case "result": {
      const call = open.find(({ id }) => id === activity.id);
      if (!call) return;
      tally(head, call.tool, 0, activity.tokens);
      if (activity.error === undefined) noteWorkflow(head, call);
      if (!(activity.background && call.agent)) return close(head, call, activity.at);
      Object.assign(call, { background: true, taskId: activity.taskId });
      return;
    }
    case "agentEnded": {
      const call = open.find(({ id, taskId }) => activity.id === id || activity.id === taskId);
      return call && close(head, call, activity.at);
    }
    case "interrupt":
      head.open = open.filter(({ background }) => background);
      return;
    case "restarted":
      head.open = [];
      return;
    case "compaction":
      Object.assign(head, { tools: {}, counts: [] });
      return;
    case "moved":
      head.cwd = activity.cwd;
      return;
    case "toolsListed":
      head.lacksWriteTool = activity.canWrite ? undefined : true;
      return;
    case "unreadable":
      head.unreadable = activity.what;
      return;
    default:
      return;
  }
}

function openCall(head: JournalHead, { id, at, call, tokens }: Extract<Activity, { type: "call" }>): void {
  const { open } = head;
  if (open.some((known) => known.id === id)) return;
  const shorten = (text: string | undefined) => text && cutInMiddle(text, MAX_TEXT.command);
  open.push({ ...call, id, at, command: shorten(call.command), input: shorten(call.input) });
  head.calls++;
  head.calledAt = at;
  tally(head, call.tool, 1, tokens);
  // A call that never got its result goes before a subagent does.
  const oldest = () => open.slice(0, -1).findIndex(({ agent }) => !agent);
  if (open.length > MAX_OPEN_CALLS) open.splice(Math.max(0, oldest()), 1);
}

function close(head: JournalHead, call: OpenCall, at: number): OpenCall {
  head.open.splice(head.open.indexOf(call), 1);
  if (call.agent) head.agentEndedAt = at;
  return call;
}

function tally({ tools }: JournalHead, tool: string, calls: number, tokens: number): void {
  const sum = Object.hasOwn(tools, tool) ? tools[tool] : undefined;
  tools[tool] = { calls: (sum?.calls ?? 0) + calls, tokens: (sum?.tokens ?? 0) + tokens };
}

/** A file that was only read does not replace one that was edited, nor a tracker its ORCHESTRATION.yaml. */
function noteWorkflow(head: JournalHead, { edits, reads }: Call): void {
  const current = head.workflow;
  const edited = edits?.findLast(workflowKind);
  const path = edited ?? (current?.edited ? undefined : reads?.findLast(workflowKind));
  const isYaml = (file = "") => /\.ya?ml$/i.test(file);
  if (path && (isYaml(path) || !isYaml(current?.path))) head.workflow = { path, edited: !!edited };
}
