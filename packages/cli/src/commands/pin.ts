import type { SessionChoice } from "@context-guardian/hooks/internal";
import {
  findProject,
  findSession,
  HOSTS,
  listPins,
  listProjectPins,
  nodeSystem,
  pinForProject,
  pin as pinLine,
  whoRanPin,
} from "@context-guardian/hooks/internal";
import type { Command } from "commander";
import { command, openChosenContext, withSessionOptions } from "../options.ts";

const EXAMPLES = [
  'context-guardian pin "Never run migrations against staging"',
  'context-guardian pin --project "Use pnpm, never npm"',
  "context-guardian pin",
];

export function pin(): Command {
  return withSessionOptions(
    command("pin", "Keep a line that is put back first after every compaction or /clear", EXAMPLES),
  )
    .argument("[text...]", "the line to pin (default: list the pins)")
    .option("--project", "pin it for every session of this repository, not only for this task")
    .action(async (words: string[], choice: SessionChoice & { project?: boolean }) => {
      const [system, text] = [nodeSystem(), words.join(" ")];
      // Several sessions may be running, which is no matter for a pin that holds for them all.
      const found = findSession(system, HOSTS, process.cwd(), choice);
      const session = await (choice.project && !choice.session ? found.catch(() => undefined) : found);
      const context = session && (await openChosenContext({ ...choice, session: session.id }));
      const author = await whoRanPin(system, HOSTS, context);
      if (context && !choice.project)
        return console.log(await (words.length ? pinLine(context, text, author) : listPins(context)));

      if (words.length && !choice.project)
        throw new Error(
          "No guarded session has run in this project. Start one, or pin for all of them with --project.",
        );
      const place = context?.session ?? { project: await findProject(system, process.cwd()) };
      console.log(
        await (words.length ? pinForProject(system, place, text, author) : listProjectPins(system, place)),
      );
    });
}
