import { oneLine } from "@context-guardian/core/internal";
import {
  type AgentContext,
  describeForgotten,
  findContext,
  findProject,
  forget as forgetEntry,
  HOSTS,
  isLive,
  loadSessionContext,
  nodeSystem,
  type SessionChoice,
  sessionsOfRepository,
  updateJournal,
} from "@context-guardian/hooks/internal";
import type { Command } from "commander";
import { command, withSessionOptions } from "../options.ts";

export function forget(): Command {
  const examples = ["context-guardian checkpoint   # shows the ids", "context-guardian forget p3k9x2ab"];
  return withSessionOptions(
    command("forget", "Withdraw an entry, and remove its text from all that is stored", examples),
  )
    .argument("<id...>", "ids that `checkpoint`, `pin` or `recall` has shown")
    .action(async (ids: string[], choice: SessionChoice) => {
      const contexts = await contextsToSearch(choice);
      for (const id of ids) {
        const forgotten = await forgetEntry(contexts, id.toLowerCase());
        if (forgotten) console.log(describeForgotten(id, forgotten));
        else {
          const name = JSON.stringify(oneLine(id, 40));
          console.error(
            `context-guardian: There is no entry ${name} in this project's sessions. \`context-guardian checkpoint\` shows the ids.`,
          );
          process.exitCode = 1;
        }
      }
    });
}

/** An entry has one id in every session that continues its own, and those may be in any worktree. */
async function contextsToSearch(choice: SessionChoice): Promise<AgentContext[]> {
  const system = nodeSystem();
  const named = choice.session ? await findContext(system, HOSTS, process.cwd(), choice) : undefined;
  if (named) await updateJournal(named);
  const project = named?.session.project ?? (await findProject(system, process.cwd()));
  const contexts: AgentContext[] = [];
  for (const session of await sessionsOfRepository(system, { project })) {
    const context = await loadSessionContext(system, HOSTS, session);
    // The id may have been shown from a transcript, before it was stored.
    if (isLive(system, session)) await updateJournal(context);
    contexts.push(context);
  }
  return contexts;
}
