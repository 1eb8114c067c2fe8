import type { Activity } from "@context-guardian/core/internal";
import { activitiesFrom } from "../../../pipeline/transcript/authors.ts";
import { authorsIn, isBookkeeping } from "../prompts.ts";
import { agentsEndedIn } from "./agents.ts";
import { isOlderRow, type Row, textsOf } from "./shapes.ts";

export interface PromptQueue {
  /** What only the queue holds. It must be given every row, in order. */
  read(row: Row, at: number): Activity[];
  /** Whether a row only repeats a prompt that `read` has reported. */
  hasReported(row: Row): boolean;
}

interface Queued {
  text: string;
  at: number;
}

/**
 * What the user types while the agent works is queued. `dequeue` makes it the next prompt, `popAll` returns it
 * to the editor, and `remove` hands it to the agent in the middle of its turn. Newer versions then write a
 * `queued_command` attachment. In older ones, whose `remove` rows have no content, the queue is the only trace.
 * So it is of a next prompt that sets off a compaction.
 */
export function promptQueue(): PromptQueue {
  let waiting: Queued[] = [];
  let dequeued: Queued[] = [];
  const reported = new Set<string>();

  function fromOperation({ operation, content }: Row, at: number): Activity[] {
    const text = textsOf(content).join("\n");
    // The host queues its notes on background tasks too, and takes them out in another order, or never.
    if (isBookkeeping(text) && !authorsIn(text, "none").typed)
      return operation === "enqueue" ? agentsEndedIn(text, at) : [];
    if (operation === "enqueue") waiting.push({ text, at });
    else if (operation === "popAll") waiting = [];
    else if (operation === "dequeue") dequeued.push(...waiting.splice(0, 1));
    else {
      const next = waiting.shift();
      if (!next || content !== undefined) return [];
      reported.add(next.text);
      return fromQueued(next);
    }
    return [];
  }

  return {
    read(row, at) {
      if (row.type === "queue-operation") return fromOperation(row, at);
      if (row.type !== "user" && row.subtype !== "compact_boundary") return [];
      const unwritten = row.compactMetadata?.trigger === "auto" && isOlderRow(row) ? dequeued : [];
      dequeued = [];
      return unwritten.flatMap(fromQueued);
    },
    hasReported: ({ attachment }) =>
      attachment?.type === "queued_command" && reported.delete(textsOf(attachment.prompt).join("\n")),
  };
}

function fromQueued({ text, at }: Queued): Activity[] {
  return /^\/[\w:-]+(?:\s|$)/.test(text) ? [] : activitiesFrom(authorsIn(text, "none"), at);
}
