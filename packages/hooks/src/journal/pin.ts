import { addPin, type Checkpoint, oneLine } from "@context-guardian/core/internal";
import { maskSecrets } from "../secrets/mask.ts";
import type { AgentContext } from "../sessions/context.ts";
import { currentEntries, updateJournal } from "./checkpoint.ts";

const MAX_LISTED = 40;

/** What hosts set in the shell that they give to their agent. */
const AGENT_SHELL = [
  "CLAUDECODE",
  "CLAUDE_CODE_SESSION_ID",
  "CODEX_SESSION_ID",
  "CODEX_THREAD_ID",
  "GEMINI_CLI",
  "OPENCODE",
  "PI_CODING_AGENT",
];

/**
 * Pins a line, and says so in a sentence.
 * @param by `shell` is for a command line, which the user or the agent may have run.
 */
export async function pin(
  context: AgentContext,
  text: string,
  by: "user" | "agent" | "shell",
): Promise<string> {
  const checkpoint = await updateJournal(context);
  const author = by === "shell" ? whoRanThis(context, checkpoint) : by;
  const { id } = await addPin(context, text, author, maskSecrets);
  const pinned = `Pinned as ${id}. It comes back first after every reset.`;
  return author === "user"
    ? pinned
    : `${pinned} It is labelled as the agent's, since the user did not pin it themselves.`;
}

function whoRanThis({ system }: AgentContext, { open }: Checkpoint): "user" | "agent" {
  const isRunningCall = open.some(({ command = "" }) => /context-guardian\S* +pin\b/.test(command));
  return isRunningCall || AGENT_SHELL.some((name) => system.env[name]) ? "agent" : "user";
}

export async function listPins(context: AgentContext): Promise<string> {
  const pins = (await currentEntries(context)).filter(({ kind }) => kind === "pin");
  const lines = pins.map(
    ({ id, author, text }) => `${id}  ${author.padEnd(5)}  ${oneLine(text, text.length)}`,
  );
  return lines.join("\n") || "Nothing is pinned in this session.";
}

/** The ids that `forget` is most often asked for: the pins and the latest prompts. */
export async function listOwnWords(context: AgentContext): Promise<string> {
  const entries = await currentEntries(context);
  const ofKind = (wanted: string) => entries.filter(({ kind }) => kind === wanted);
  const lines = [...ofKind("pin"), ...ofKind("prompt").slice(-MAX_LISTED)].map(
    ({ id, kind, text }) => `${id}  ${kind.padEnd(6)}  ${oneLine(text, 100)}`,
  );
  return lines.join("\n") || "This session has no prompts or pins yet.";
}
