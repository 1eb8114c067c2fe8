import { reportOf, withdrawsDone } from "@context-guardian/core/internal";

export type Status = NonNullable<ReturnType<typeof reportOf>> & {
  /** The message that ended with it. */
  message: string;
  /** Whether the agent has said nothing since. */
  isLatest: boolean;
};

/**
 * The status of one turn. A hook of the user's, or the end of a background command, can make the agent speak
 * again after it has given one. The status stands unless those words replace it or put it in doubt.
 */
export class TurnStatus {
  current: Status | undefined;
  #response: string | undefined;

  add({ id, text, calls }: { id: string; text: string; calls: unknown[] }): void {
    const report = reportOf(text);
    if (report) [this.current, this.#response] = [{ ...report, message: text, isLatest: true }, id];
    else if (this.current && text.trim()) {
      this.current.isLatest = false;
      if (this.current.report === "done" && withdrawsDone(text)) this.current = undefined;
    }
    // A response that also calls a tool has not ended the turn.
    if (calls.length && id === this.#response) this.current = undefined;
  }
}
