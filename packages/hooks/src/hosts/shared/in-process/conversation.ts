import { type Activity, estimateTokens, type Standing } from "@context-guardian/core/internal";
import type { TurnEvent } from "../../../pipeline/host.ts";
import type { PlaceFormat } from "../../../pipeline/notes/request.ts";

/** How a host's messages are read and made. */
export interface MessageFormat<Message> extends PlaceFormat<Message> {
  timeOf(message: Message): number;
  activitiesOf(message: Message): Activity[];
  /** Whether a compaction wrote it. */
  isSummary(message: Message): boolean;
  /** Whether it is a summary for which we gave the record. */
  holdsRecord(message: Message): boolean;
  /** The skills that these messages loaded, in order. */
  skillsIn(messages: Message[]): Standing[];
}

/** What the latest response reported, and what has come since. */
export interface LatestStep {
  event: TurnEvent;
  response?: Extract<Activity, { type: "response" }>;
  /** Estimated tokens that the response's count leaves out, and the part of them that is new. */
  tokensSince: number;
  added: number;
  failedWrites: string[];
  /** What the agent said in its latest response, which may be a handoff. */
  replies: string[];
  /** Set if the agent's last message ended its turn in the ordinary way. */
  finalReply?: string;
}

/** Behind a proxy that reports zeros no response has a count, and the whole conversation must not be searched. */
const MAX_SEARCHED = 40;

/** A name for a message that lasts through a restart and a fork, which its id does not on every host. */
export function keyOf<Message>(format: MessageFormat<Message>, message: Message): string {
  return `${format.roleOf(message)}@${format.timeOf(message)}`;
}

/** Adds `indexOf`, which is the same for every host. */
export function messageFormat<Message>(own: Omit<MessageFormat<Message>, "indexOf">): MessageFormat<Message> {
  const format: MessageFormat<Message> = {
    ...own,
    indexOf(messages, key) {
      const time = Number(key.slice(key.indexOf("@") + 1));
      return messages.findLastIndex((each) => own.timeOf(each) === time && keyOf(format, each) === key);
    },
  };
  return format;
}

/** When the latest compaction among these messages took place, or zero. */
export function compactionTime<Message>(format: MessageFormat<Message>, messages: Message[]): number {
  const summary = messages.findLast(format.isSummary);
  return summary ? format.timeOf(summary) : 0;
}

export function isOurs<Message>(format: MessageFormat<Message>, message: Message): boolean {
  const mayBeOurs = format.roleOf(message) === "user" || format.roleOf(message) === "custom";
  return mayBeOurs && format.activitiesOf(message)[0]?.type === "note";
}

/** Reads backwards to the last count. The messages that were kept from before the context's `start` have old counts. */
export function latestStep<Message>(
  format: MessageFormat<Message>,
  messages: Message[],
  start = 0,
): LatestStep {
  const recent: Activity[] = [];
  for (const message of messages.slice(-MAX_SEARCHED).reverse()) {
    if (format.timeOf(message) < start) break;
    const activities = format.activitiesOf(message);
    recent.unshift(...activities);
    if (activities.some(isCounted)) break;
  }
  const latest = recent.slice(recent.findLastIndex(({ type }) => type === "response") + 1);
  const calls = latest.filter((activity) => activity.type === "call");
  const prompt = latest.findLast((activity) => activity.type === "prompt" && !activity.dialog);
  const hasFailed = (id: string) =>
    latest.some((result) => result.type === "result" && result.id === id && result.error !== undefined);

  let event: TurnEvent = { type: "prompt", text: "", typed: false };
  if (prompt?.type === "prompt") event = { type: "prompt", text: prompt.text, typed: true };
  else if (calls.length) event = { type: "step", calls: calls.map(({ call }) => call) };
  const last = latest.findLast(({ type }) => type !== "turn");
  return {
    event,
    response: recent.find(isCounted),
    tokensSince: tokensOf(recent),
    added: tokensOf(latest),
    failedWrites: calls.flatMap(({ id, call }) => (hasFailed(id) ? (call.edits ?? []) : [])),
    replies: latest.flatMap((activity) => (activity.type === "reply" ? activity.text : [])),
    finalReply: last?.type === "reply" ? last.text : undefined,
  };
}

/** For what a fork has copied from its parent, which has paid for it. */
export function withoutCost(activity: Activity): Activity {
  return activity.type === "response" ? { ...activity, cost: undefined } : activity;
}

function isCounted(activity: Activity): activity is Extract<Activity, { type: "response" }> {
  return activity.type === "response" && activity.used > 0;
}

function tokensOf(activities: Activity[]): number {
  let tokens = 0;
  for (const activity of activities) {
    if (activity.type === "result") tokens += activity.tokens;
    else if (activity.type === "shell") tokens += estimateTokens(activity.output);
    else if (
      activity.type === "note" ||
      activity.type === "message" ||
      (activity.type === "prompt" && !activity.dialog)
    )
      tokens += estimateTokens(activity.text);
  }
  return tokens;
}
