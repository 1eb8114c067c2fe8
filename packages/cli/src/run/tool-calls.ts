import { statSync } from "node:fs";
import { isInside } from "@context-guardian/hooks/internal";
import { resolve } from "pathe";
import type { Message, ToolCall } from "./stream.ts";

/** Follows the tool calls of a task and of its subagents, to tell which edited a file and which were denied. */
export class ToolCalls {
  readonly editedFiles: Set<string> = new Set();
  readonly #waiting = new Map<string, ToolCall>();
  readonly #denied = new Map<string, ToolCall>();

  get denied(): ToolCall[] {
    return [...this.#denied.values()];
  }

  add(message: Message): void {
    if (message.type === "response") for (const call of message.calls) this.#waiting.set(call.id, call);
    // The result lists every denial, but a turn that is killed has no result.
    if (message.type === "denied") this.#deny(this.#waiting.get(message.id));
    if (message.type === "result") for (const call of message.result.denied) this.#deny(call);
    if (message.type !== "toolResults") return;
    for (const { id, failed } of message.results) {
      const file = this.#waiting.get(id)?.editedFile;
      if (file && !failed) this.editedFiles.add(resolve(file));
      this.#waiting.delete(id);
    }
  }

  /** The files of the project that the agent was not allowed to edit, and did not change in any other way. */
  unmadeEdits(project: string, since: number): string[] {
    const files = new Set(this.denied.flatMap(({ editedFile }) => (editedFile ? resolve(editedFile) : [])));
    return [...files].filter((file) => isInside(project, file) && modifiedAt(file) < since);
  }

  #deny(call: ToolCall | undefined): void {
    if (call) this.#denied.set(call.id, call);
  }
}

/** Zero for a file that is missing or out of reach. */
export function modifiedAt(file: string): number {
  try {
    return statSync(file).mtimeMs;
  } catch {
    return 0;
  }
}
