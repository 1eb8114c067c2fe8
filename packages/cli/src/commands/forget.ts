import { createInterface } from "node:readline/promises";
import { text as readAll } from "node:stream/consumers";
import { printable } from "@context-guardian/core/internal";
import type { AgentContext, ForgetResult, SessionChoice, System } from "@context-guardian/hooks/internal";
import {
  findProject,
  forgetEntry,
  forgetText,
  HOSTS,
  loadSessionContext,
  nodeSystem,
  sessionsOfRepository,
} from "@context-guardian/hooks/internal";
import type { Command } from "commander";
import { command, openChosenContext, withSessionOptions } from "../options.ts";

interface Options extends SessionChoice {
  text?: boolean;
}

const MAX_UNREAD = 20;

const EXAMPLES = [
  "context-guardian forget p3k9x2ab   # an id that checkpoint, pin or recall has shown",
  "context-guardian forget --text     # asks for a password to erase, and does not show it",
  "pbpaste | context-guardian forget --text",
];

export function forget(): Command {
  const description = "Withdraw a prompt, a pin or another entry, or erase a secret from all that is stored";
  return withSessionOptions(command("forget", description, EXAMPLES))
    .argument("[id...]", "the entries to withdraw; no other entry is changed")
    .option("--text", "erase a value wherever it stands; it is read from stdin, or asked for")
    .action(async (ids: string[], options: Options) => {
      const system = nodeSystem();
      if (options.text && ids.length)
        throw new Error(
          "--text takes no argument, which would stay in your shell's history. It asks for the value.",
        );
      if (!options.text && !ids.length)
        throw new Error("Give the id of an entry, or --text to erase a value.");
      if (options.text) show(await forgetText(system, await readValue()));
      for (const id of ids) show(await forgetEntry(system, id, () => unreadContexts(system, options)));
    });
}

function show({ message, failed }: ForgetResult): void {
  console[failed ? "error" : "log"](printable(failed ? `context-guardian: ${message}` : message));
  if (failed) process.exitCode = 1;
}

async function readValue(): Promise<string> {
  if (!process.stdin.isTTY) return readAll(process.stdin);
  // With no output to write to, readline shows nothing of what is typed.
  const terminal = createInterface({ input: process.stdin, terminal: true, historySize: 0 });
  process.stderr.write("The value to erase (not shown): ");
  try {
    for await (const line of terminal) return line;
    return "";
  } finally {
    terminal.close();
    process.stderr.write("\n");
  }
}

/** The named session, or else the latest of this repository's that were not read to their end. */
async function unreadContexts(system: System, choice: SessionChoice): Promise<AgentContext[]> {
  if (choice.session || choice.agent) return [await openChosenContext(choice)];
  const sessions = await sessionsOfRepository(system, { project: await findProject(system, process.cwd()) });
  const unread = sessions.filter(({ ended }, i) => !ended || i === 0).slice(0, MAX_UNREAD);
  return Promise.all(unread.map((session) => loadSessionContext(system, HOSTS, session)));
}
