import type { Activity } from "@context-guardian/core/internal";
import { typedPart } from "../prompts.ts";
import { agentsEndedIn, isNotification } from "./agents.ts";
import { type Row, textsOf } from "./shapes.ts";

export interface PromptQueue {
  read(row: Row, at: number): Activity[];
  /** Whether a row only repeats a prompt that `read` has reported. */
  hasReported(row: Row): boolean;
}

/**
 * What the user types while the agent works is queued. `dequeue` makes it the next prompt, `popAll` returns it
 * to the editor, and `remove` hands it to the agent in the middle of its turn. Newer versions then write a
 * `queued_command` attachment. In older ones, whose `remove` rows have no content, the queue is the only trace.
 */
export function promptQueue(): PromptQueue {
  let waiting: Array<{ text: string; at: number }> = [];
  const reported = new Set<string>();
  return {
    read({ operation, content }, at) {
      const text = textsOf(content).join("\n");
      if (isNotification(text)) return operation === "enqueue" ? agentsEndedIn(text, at) : [];
      if (operation === "enqueue") waiting.push({ text, at });
      else if (operation === "popAll") waiting = [];
      else {
        const next = waiting.shift();
        const isOnlyTrace = next && operation === "remove" && content === undefined;
        const typed = isOnlyTrace && !next.text.startsWith("/") && typedPart(next.text);
        if (!typed) return [];
        reported.add(next.text);
        return [{ type: "prompt", at: next.at, text: typed }];
      }
      return [];
    },
    hasReported: ({ attachment }) =>
      attachment?.type === "queued_command" && reported.delete(textsOf(attachment.prompt).join("\n")),
  };
}
