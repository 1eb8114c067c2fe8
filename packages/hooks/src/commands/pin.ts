import type { JournalEntry } from "@context-guardian/core/internal";
import { oneLine } from "@context-guardian/core/internal";
import { currentFigures, journalOf, readJournal } from "../pipeline/journal.ts";
import { maskSecrets } from "../runtime/secrets/mask.ts";
import type { System } from "../runtime/system.ts";
import type { AgentContext, Host } from "../state/context.ts";
import type { Project } from "../state/project-pins.ts";
import { projectJournal, projectPins } from "../state/project-pins.ts";

const MAX_LISTED = 40;

/** Pins a line, and says so in a sentence. */
export async function pin(context: AgentContext, text: string, author: "user" | "agent"): Promise<string> {
  const journal = journalOf(context);
  await journal.update();
  const { id } = await journal.pin(text, author);
  const pinned = `Pinned as ${id}. It holds for this task, and comes back first after every reset. To pin a line for every session in this repository, add --project.`;
  return author === "user"
    ? pinned
    : `${pinned} It is labelled as the agent's, since the user did not pin it themselves.`;
}

/** Pins a line for a whole repository. It would reach sessions that the user has yet to start, so only they may. */
export async function pinForProject(
  system: System,
  place: Project,
  text: string,
  author: "user" | "agent",
): Promise<string> {
  if (author !== "user")
    throw new RangeError(
      "Nothing was pinned: only the user can pin a line for the whole repository, from a terminal of their own or by typing the host's pin command.",
    );
  const { id } = await (await projectJournal(system, place, maskSecrets)).pin(text, "user");
  return `Pinned as ${id}, for every session in this repository. It is given at the start, and after every reset.`;
}

/** Runs a host's /pin command. `pinned` is the new line, as it was stored. */
export async function runPinCommand(
  context: AgentContext,
  args: string,
  author: "user" | "agent",
): Promise<{ message: string; pinned?: string }> {
  const [, project, given = ""] = /^\s*(--project\b)?(.*)/s.exec(args) ?? [];
  const text = given.trim().replace(/^"([^"]*)"$/, "$1");
  if (!text) return { message: await listPins(context) };
  try {
    const message = await (project
      ? pinForProject(context.system, context.session, text, author)
      : pin(context, text, author));
    return { message, pinned: await journalOf(context).maskAndRemember(text) };
  } catch (error) {
    // There is no room for it, which is no failure of ours.
    if (error instanceof RangeError) return { message: error.message };
    throw error;
  }
}

/** A command line may be the user's, or the agent's: on any host, and not always in this session. */
export async function whoRanPin(
  system: System,
  hosts: Host[],
  context?: AgentContext,
): Promise<"user" | "agent"> {
  const open = context ? (await currentFigures(context)).open : [];
  const isRunningCall = open.some(({ command = "" }) => /context-guardian\S* +pin\b/.test(command));
  const marks = hosts.flatMap(({ variables }) => [variables.session, ...variables.agentShell]);
  return isRunningCall || marks.some((name) => name && system.env[name]) ? "agent" : "user";
}

export async function listPins(context: AgentContext): Promise<string> {
  return listOf(await allPins(context), "Nothing is pinned in this session.");
}

export async function listProjectPins(system: System, place: Project): Promise<string> {
  return listOf(await projectPins(system, place, maskSecrets), "Nothing is pinned for this repository.");
}

async function allPins(context: AgentContext): Promise<JournalEntry[]> {
  const own = (await readJournal(context)).entries.filter(({ kind }) => kind === "pin");
  return [...(await projectPins(context.system, context.session, maskSecrets)), ...own];
}

function listOf(pins: JournalEntry[], ifNone: string): string {
  const lines = pins.map(
    ({ id, author, via, text }) => `${id}  ${(via ?? author).padEnd(8)}  ${oneLine(text, text.length)}`,
  );
  return lines.join("\n") || ifNone;
}

/** The ids that `forget` is most often asked for: the pins and the latest prompts. */
export async function listOwnWords(context: AgentContext): Promise<string> {
  const prompts = (await readJournal(context)).entries.filter(({ kind }) => kind === "prompt");
  const lines = [...(await allPins(context)), ...prompts.slice(-MAX_LISTED)].map(
    ({ id, kind, text }) => `${id}  ${kind.padEnd(6)}  ${oneLine(text, 100)}`,
  );
  return lines.join("\n") || "This session has no prompts or pins yet.";
}
