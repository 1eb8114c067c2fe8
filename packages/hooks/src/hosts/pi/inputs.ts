import type { Pi } from "./api.ts";
import { textOf } from "./messages.ts";

interface Input {
  text: string;
  source: string;
}

/** An input that another extension handles, or that the user takes back, never becomes a message. */
const MAX_WAITING = 50;

/**
 * pi stores a prompt template's text, and what an extension sends, like a typed prompt. Only its `input` event
 * says what the user typed, so where that differs it is stored with the message.
 */
export function markWhatWasTyped(pi: Pi): void {
  let waiting: Input[] = [];
  pi.on("input", ({ text, source }) => {
    waiting = [...waiting.slice(-MAX_WAITING), { text, source }];
  });
  pi.on("message_end", ({ message }) => {
    if (message.role !== "user") return undefined;
    const text = textOf(message.content);
    // Queued inputs are not sent in the order in which they came.
    const input =
      waiting.findLast((each) => each.text === text) ??
      waiting.findLast((each) => each.text.startsWith("/")) ??
      waiting.findLast((each) => text.includes(each.text)) ??
      waiting.at(-1);
    waiting = waiting.filter((each) => each !== input);
    const typed = input && input.source !== "extension" ? input.text : "";
    return typed === text ? undefined : { message: { ...message, contextGuardian: { typed } } };
  });
}
