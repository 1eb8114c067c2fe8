import { TAG } from "../text.ts";

/** Every answer starts with this. */
export const RECALL_OPENING = `${TAG} Recall:`;

/** An answer of ours, as a tool's output. It would match its own query again, and outlive a `forget`. */
export function isRecallOutput({
  kind,
  text,
  command = "",
}: {
  kind: string;
  text: string;
  command?: string;
}): boolean {
  return (
    kind === "command" &&
    (text.includes(RECALL_OPENING) || /context-guardian(?:\.cjs["']?)?[ :]recall\b/.test(command))
  );
}
