import type { Activity } from "../journal/activity.ts";
import type { ConversationEvent } from "./api.ts";

/** What a caller's own loop reports, as a host would report it. */
export function activitiesOf(event: ConversationEvent, at: number): Activity[] {
  const id = event?.id ?? `${at} ${Math.random()}`;
  if (event?.type === "reply" && typeof event.text === "string")
    return [{ type: "reply", at, id, text: event.text }];
  if (event?.type !== "tool" || typeof event.tool !== "string") {
    throw new TypeError(
      'context-guardian: an event is { type: "reply", text } or { type: "tool", tool, input, output }',
    );
  }
  const textOf = (value: unknown) => (typeof value === "string" ? value : (JSON.stringify(value) ?? ""));
  return [
    { type: "call", at, id, tokens: 0, call: { tool: event.tool, input: textOf(event.input) } },
    { type: "result", at, id, tokens: 0, [event.failed ? "error" : "output"]: textOf(event.output) },
  ];
}
