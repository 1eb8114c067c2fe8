import {
  forgetIn,
  forgettingOf,
  isSameEntry,
  plural,
  type StoredEntry,
  storedEntries,
} from "@context-guardian/core/internal";
import { checkForNewHandoff } from "../pipeline/send-event.ts";
import type { AgentContext } from "../sessions/context.ts";
import { loadContext } from "../sessions/open-context.ts";
import { sessionDir } from "../stores/paths.ts";
import { updateJournal } from "./checkpoint.ts";
import { forgetInFiles } from "./forget-files.ts";

const MAX_LISTED = 20;
const MAX_SUSPECT_WORDS = 100;

export interface Forgotten {
  kind: string;
  /** How many sessions held it. */
  sessions: number;
  /** The other entries that have one of its words that looks like a secret. */
  similar: string[];
}

/**
 * Removes an entry and its text from each of these sessions that holds it, and from the files that we keep for
 * them. Undefined if none does. Their main agents' contexts are given.
 */
export async function forget(contexts: AgentContext[], id: string): Promise<Forgotten | undefined> {
  const entry = await findEntry(contexts, (each) => each.id === id);
  if (!entry) return undefined;
  const forgetting = forgettingOf(entry);
  const similar = new Set<string>();
  let sessions = 0;
  for (const context of contexts) {
    // A new fork has no copy yet, but its transcript has the same rows.
    if (!context.session.forkedAt && !(await findEntry([context], (each) => isSameEntry(each, entry))))
      continue;
    sessions++;
    // A handoff or a row of the transcript that has come since may quote the entry too.
    await checkForNewHandoff(context);
    const agents = await agentsOf(context);
    for (const agent of agents) {
      await updateJournal(agent);
      await forgetIn(agent, forgetting);
      for (const other of sharingSecret(await storedEntries(agent), entry)) similar.add(other.id);
    }
    await forgetInFiles(context, agents, forgetting);
  }
  return { kind: entry.kind, sessions, similar: [...similar] };
}

export function describeForgotten(id: string, { kind, sessions, similar }: Forgotten): string {
  const lines = [
    `Forgot the ${kind} ${id}, and removed its text from ${plural(sessions, "stored session")}.`,
    "The host's own transcript still has it, and so may the agent's current context.",
  ];
  const listed = similar.slice(0, MAX_LISTED).join(" ") + (similar.length > MAX_LISTED ? " …" : "");
  if (similar.length)
    lines.push(
      `A word of it that may be a secret is also in these entries. To remove them too: context-guardian forget ${listed}`,
    );
  return lines.join("\n");
}

/** The main agent of a session, and each subagent for which something is stored. */
async function agentsOf(main: AgentContext): Promise<AgentContext[]> {
  const { system, host, session } = main;
  const ids = (await system.list(sessionDir(system, session.id))).flatMap(
    (name) => /^agent-(.+)/.exec(name)?.[1] ?? [],
  );
  return [main, ...(await Promise.all(ids.map((id) => loadContext(system, host, session, id))))];
}

/** A damaged checkpoint is rebuilt first. One of a newer release is named among the context's mistakes. */
async function readableEntries(main: AgentContext): Promise<StoredEntry[]> {
  const entriesOf = (agent: AgentContext) =>
    storedEntries(agent).catch(() => updateJournal(agent).then(() => storedEntries(agent)));
  try {
    return (await Promise.all((await agentsOf(main)).map(entriesOf))).flat();
  } catch (error) {
    main.mistakes.push(`session ${main.session.id} was not searched: ${(error as Error).message}`);
    return [];
  }
}

async function findEntry(
  contexts: AgentContext[],
  matches: (entry: StoredEntry) => boolean,
): Promise<StoredEntry | undefined> {
  for (const context of contexts) {
    const found = (await readableEntries(context)).find(matches);
    if (found) return found;
  }
  return undefined;
}

/** Such a word may as well be a commit's hash, so it is for the user to say whether these entries go too. */
function sharingSecret(others: StoredEntry[], { text, command = "" }: StoredEntry): StoredEntry[] {
  const words = new Set(`${text} ${command}`.match(/[\w!#$%&*+@^~-]{8,}/g));
  const suspects = [...words]
    .filter((word) => /\d/.test(word) && /[a-z]/i.test(word))
    .slice(0, MAX_SUSPECT_WORDS);
  return others.filter((other) =>
    suspects.some((word) => other.text.includes(word) || other.command?.includes(word)),
  );
}
