import { historyOf, type SessionChoice, wantsColour } from "@context-guardian/hooks/internal";
import type { Command } from "commander";
import { accountOf } from "../history/account.ts";
import { command, openChosenContext, transcriptOption, withSessionOptions } from "../options.ts";

const DEFAULT_WIDTH = 80;

export function history(): Command {
  const examples = ["context-guardian history", "context-guardian history --transcript session.jsonl"];
  return withSessionOptions(
    command("history", "Draw a session's climb, its reminders, and what took the room", examples),
  )
    .addOption(transcriptOption("replay any transcript, to see what the guardian would have done"))
    .action(async (options: SessionChoice) => {
      const { env, stdout } = process;
      const canvas = {
        colour: wantsColour(env) && (!!stdout.isTTY || (env.FORCE_COLOR ?? "0") !== "0"),
        width: Math.floor(Number(env.COLUMNS)) || stdout.columns || DEFAULT_WIDTH,
      };
      console.log(accountOf(await historyOf(await openChosenContext(options)), canvas));
    });
}
