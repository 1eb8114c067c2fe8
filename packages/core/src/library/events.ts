import type { Activity } from "../journal/activity.ts";
import { asShown } from "../secrets/mask.ts";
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
  return [
    { type: "call", at, id, tokens: 0, call: { tool: event.tool, input: toolText(event.input) } },
    { type: "result", at, id, tokens: 0, [event.failed ? "error" : "output"]: toolText(event.output) },
  ];
}

/** JSON would write a colour code as plain characters, which then hide a secret's name from masking. */
export function toolText(value: unknown): string {
  if (typeof value === "string") return value;
  return JSON.stringify(value, (_, part) => (typeof part === "string" ? asShown(part) : part)) ?? "";
}
