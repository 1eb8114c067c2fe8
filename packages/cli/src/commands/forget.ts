import { oneLine } from "@context-guardian/core/internal";
import {
  type AgentContext,
  currentEntries,
  describeForgotten,
  type Forgotten,
  findContext,
  findProject,
  forget as forgetEntry,
  HOSTS,
  hostNamed,
  loadContext,
  nodeSystem,
  type SessionChoice,
  sessionsLinkedTo,
  spareIfPresent,
  updateJournal,
} from "@context-guardian/hooks/internal";
import type { Command } from "commander";
import { command, reportMistakes, withSessionOptions } from "../options.ts";

export function forget(): Command {
  const examples = ["context-guardian checkpoint   # shows the ids", "context-guardian forget p3k9x2ab"];
  return withSessionOptions(
    command("forget", "Remove a prompt, a pin or another entry from all that is stored", examples),
  )
    .argument("<id...>", "ids that `checkpoint`, `pin` or `recall` has shown")
    .action(async (ids: string[], choice: SessionChoice) => {
      const contexts = await contextsToSearch(choice);
      for (const id of ids) {
        const forgotten = await forgetAnywhere(contexts, id.toLowerCase());
        if (forgotten) console.log(describeForgotten(id, forgotten));
        else {
          const name = JSON.stringify(oneLine(id, 40));
          console.error(
            `context-guardian: There is no entry ${name} in this project's sessions. \`context-guardian checkpoint\` shows the ids.`,
          );
          process.exitCode = 1;
        }
      }
      reportMistakes([...new Set(contexts.flatMap(({ mistakes }) => mistakes))]);
    });
}

/** An entry has one id in every session that continues its own, and those may be in any project. */
async function contextsToSearch(choice: SessionChoice): Promise<AgentContext[]> {
  const system = nodeSystem();
  const named = choice.session ? await findContext(system, HOSTS, process.cwd(), choice) : undefined;
  const project = named?.session.project ?? (await findProject(system, process.cwd()));
  const spare = spareIfPresent(system);
  const contexts: AgentContext[] = [];
  // A session that was moved to the spare folder has left a copy behind.
  for (const each of spare ? [spare, system] : [system]) {
    for (const session of await sessionsLinkedTo(each, project))
      contexts.push(await loadContext(each, hostNamed(HOSTS, session.host), session));
  }
  return contexts;
}

/** The id may have been shown from a transcript, before it was stored. */
async function forgetAnywhere(contexts: AgentContext[], id: string): Promise<Forgotten | undefined> {
  const forgotten = await forgetEntry(contexts, id);
  if (forgotten) return forgotten;
  for (const context of contexts) {
    const entries = await currentEntries(context, { store: false }).catch(() => []);
    if (entries.some((entry) => entry.id === id)) await updateJournal(context);
  }
  return forgetEntry(contexts, id);
}
