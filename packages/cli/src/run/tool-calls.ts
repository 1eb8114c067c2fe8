import { statSync } from "node:fs";
import { type HostCall, type HostMessage, isInside } from "@context-guardian/hooks/internal";
import { resolve } from "pathe";

/** Follows the tool calls of a task and of its subagents, to tell which edited a file and which were denied. */
export class ToolCalls {
  readonly editedFiles: Set<string> = new Set();
  readonly #waiting = new Map<string, HostCall>();
  readonly #denied = new Map<string, HostCall>();
  readonly #inputs: string[] = [];

  get denied(): HostCall[] {
    return [...this.#denied.values()];
  }

  add(message: HostMessage): void {
    if (message.type === "response") for (const call of message.calls) this.#waiting.set(call.id, call);
    // The result lists every denial, but a turn that is killed has no result.
    if (message.type === "denied") this.deny([this.#waiting.get(message.id)]);
    if (message.type === "result") this.deny(message.result.denied);
    if (message.type !== "toolResults") return;
    for (const { id, failed } of message.results) {
      const { input = "", editedFiles = [] } = this.#waiting.get(id) ?? {};
      if (!failed) for (const file of editedFiles) this.editedFiles.add(resolve(file));
      this.#inputs.push(input);
      this.#waiting.delete(id);
    }
  }

  deny(calls: Array<HostCall | undefined>): void {
    for (const call of calls) if (call) this.#denied.set(call.id, call);
  }

  /** Whether a call that has ended had this text in its command. */
  hasRun(text: string): boolean {
    return this.#inputs.some((input) => input.includes(text));
  }

  /** The files of the project that the agent was not allowed to edit, and did not change in any other way. */
  unmadeEdits(project: string, since: number): string[] {
    const files = new Set(this.denied.flatMap(({ editedFiles }) => editedFiles.map((file) => resolve(file))));
    return [...files].filter((file) => isInside(project, file) && modifiedAt(file) < since);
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
