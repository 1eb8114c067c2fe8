import { oneLine } from "@context-guardian/core/internal";
import type { AgentContext, Host } from "../state/context.ts";
import { currentFigures, journalOf, readJournal } from "./journal.ts";

const MAX_LISTED = 40;

/** Pins a line, and says so in a sentence. */
export async function pin(context: AgentContext, text: string, author: "user" | "agent"): Promise<string> {
  const journal = journalOf(context);
  await journal.update();
  const { id } = await journal.pin(text, author);
  const pinned = `Pinned as ${id}. It comes back first after every reset.`;
  return author === "user"
    ? pinned
    : `${pinned} It is labelled as the agent's, since the user did not pin it themselves.`;
}

/** A command line may be the user's, or the agent's: on any host, and not always in this session. */
export async function whoRanPin(context: AgentContext, hosts: Host[]): Promise<"user" | "agent"> {
  const { open } = await currentFigures(context);
  const isRunningCall = open.some(({ command = "" }) => /context-guardian\S* +pin\b/.test(command));
  const marks = hosts.flatMap(({ variables }) => [variables.session, ...variables.agentShell]);
  return isRunningCall || marks.some((name) => name && context.system.env[name]) ? "agent" : "user";
}

export async function listPins(context: AgentContext): Promise<string> {
  const pins = (await readJournal(context)).entries.filter(({ kind }) => kind === "pin");
  const lines = pins.map(
    ({ id, author, text }) => `${id}  ${author.padEnd(5)}  ${oneLine(text, text.length)}`,
  );
  return lines.join("\n") || "Nothing is pinned in this session.";
}

/** The ids that `forget` is most often asked for: the pins and the latest prompts. */
export async function listOwnWords(context: AgentContext): Promise<string> {
  const { entries } = await readJournal(context);
  const ofKind = (wanted: string) => entries.filter(({ kind }) => kind === wanted);
  const lines = [...ofKind("pin"), ...ofKind("prompt").slice(-MAX_LISTED)].map(
    ({ id, kind, text }) => `${id}  ${kind.padEnd(6)}  ${oneLine(text, 100)}`,
  );
  return lines.join("\n") || "This session has no prompts or pins yet.";
}
