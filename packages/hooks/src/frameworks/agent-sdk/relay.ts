import { PassThrough } from "node:stream";
import type { SDKMessage, SDKResultMessage, SDKUserMessage } from "@anthropic-ai/claude-agent-sdk";
import { ourPrompt } from "@context-guardian/core/internal";

const CARRY_ON = ourPrompt("The context could not be started afresh. Carry on with the task.");

/**
 * Stands between the caller and the host, and rotates inside one query: the turn is stopped, `/clear` is
 * sent, and the record opens the next turn. The host's process, its MCP servers and the caller's `Query` live on.
 */
export interface Relay {
  /** The host's input: the caller's prompts, and ours. */
  input: AsyncIterable<SDKUserMessage>;
  /** Asks for a rotation at the end of this turn. If it returns true, the caller must stop the turn. */
  request(opening: () => Promise<string>): boolean;
  /** Reports that the host has cleared the conversation. Returns whether we asked for that. */
  cleared(): boolean;
  /** Ends the output with this error. */
  fail(error: unknown): void;
  /** The host's output without the `result` messages that a rotation causes. */
  output(messages: AsyncIterable<SDKMessage>): AsyncGenerator<SDKMessage, void>;
}

interface Rotation {
  phase: "stopping" | "clearing" | "cleared";
  opening(): Promise<string>;
  /** What the context that ends has cost, in dollars. */
  cost: number;
}

export function createRelay(prompt: string | AsyncIterable<SDKUserMessage>, verbatim: boolean): Relay {
  const input = new PassThrough({ objectMode: true });
  let rotation: Rotation | undefined;
  let failure: { error: unknown } | undefined;
  /** The caller's prompts that came during a rotation, and belong after it. */
  const held: SDKUserMessage[] = [];
  let hasReadAllPrompts = false;
  let isWorking = false;
  let hasBackgroundTask = false;
  let cannotClear = false;
  /** `/clear` sets the host's running total back to zero. */
  let earlierCost = 0;

  function send(message: SDKUserMessage): void {
    isWorking = true;
    input.write(message);
  }

  function flush(): void {
    if (rotation || !input.writable) return;
    for (const message of held.splice(0)) send(message);
    if (hasReadAllPrompts && !isWorking) input.end();
  }

  async function forward(): Promise<void> {
    for await (const message of typeof prompt === "string" ? [userMessage(prompt)] : prompt) {
      if (!input.writable) return;
      held.push(verbatim ? { ...message, client_composed: true } : message);
      flush();
    }
    hasReadAllPrompts = true;
    flush();
  }
  // The SDK aborts the query when it reads a failed input, which may be later than the failure.
  input.on("error", () => {});
  forward().catch((error) => input.destroy(error));

  /** Moves a rotation on, and returns whether the caller should see this result. */
  async function turnEnded(result: SDKResultMessage): Promise<boolean> {
    const ended = rotation;
    isWorking = !!result.queued_turn_count;
    if (ended?.phase === "stopping") {
      const isOurs = result.terminal_reason === "hook_stopped";
      // A prompt that waits in the host would run before `/clear`, so the rotation is left to a later step.
      if (!isOurs || isWorking) rotation = undefined;
      else {
        ended.phase = "clearing";
        ended.cost = result.total_cost_usd;
        send(userMessage("/clear"));
      }
      return !isOurs;
    }
    if (!ended) return true;
    cannotClear = ended.phase !== "cleared";
    if (!cannotClear) earlierCost += ended.cost;
    // Marked as not typed, so that the host expands no `@path` that the record quotes.
    send({ ...userMessage(cannotClear ? CARRY_ON : await ended.opening()), client_composed: true });
    rotation = undefined;
    return false;
  }

  return {
    input,
    request(opening) {
      if (rotation || !input.writable || hasBackgroundTask || cannotClear) return false;
      rotation = { opening, phase: "stopping", cost: 0 };
      return true;
    },
    cleared() {
      if (rotation?.phase !== "clearing") return false;
      rotation.phase = "cleared";
      return true;
    },
    fail(error) {
      failure ??= { error };
    },
    async *output(messages) {
      try {
        for await (const message of messages) {
          if (failure) throw failure.error;
          if (message.type === "system" && message.subtype === "background_tasks_changed") {
            hasBackgroundTask = message.tasks.length > 0;
          }
          if (message.type !== "result") {
            yield message;
            continue;
          }
          const isShown = await turnEnded(message);
          flush();
          if (isShown) yield { ...message, total_cost_usd: earlierCost + message.total_cost_usd };
        }
      } finally {
        input.end();
      }
    },
  };
}

function userMessage(content: string): SDKUserMessage {
  return { type: "user", message: { role: "user", content }, parent_tool_use_id: null };
}
